//! A part of the page that has only so much room.

use maud::{Markup, PreEscaped, Render};

pub struct Shelf {
    html: String,
    room: usize,
    /// What did not fit.
    pub left_out: u64,
}

impl Shelf {
    pub fn new(room: usize) -> Self {
        Self {
            html: String::new(),
            room,
            left_out: 0,
        }
    }

    /// Returns whether it fitted.
    pub fn put(&mut self, markup: &Markup) -> bool {
        let fits = self.html.len() + markup.0.len() <= self.room;
        match fits {
            true => self.html.push_str(&markup.0),
            false => self.left_out += 1,
        }
        fits
    }

    pub fn is_empty(&self) -> bool {
        self.html.is_empty() && self.left_out == 0
    }
}

impl Render for Shelf {
    fn render(&self) -> Markup {
        PreEscaped(self.html.clone())
    }
}
