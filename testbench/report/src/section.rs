//! A part of the page with a size limit, which counts what it leaves out.

use maud::{Markup, PreEscaped, Render};

pub struct SizeLimitedSection {
    html: String,
    room: usize,
    /// How many items did not fit.
    pub left_out: u64,
}

impl SizeLimitedSection {
    pub fn new(room: usize) -> Self {
        Self {
            html: String::new(),
            room,
            left_out: 0,
        }
    }

    /// Appends `markup` if it fits, and returns whether it did.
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

impl Render for SizeLimitedSection {
    fn render(&self) -> Markup {
        PreEscaped(self.html.clone())
    }
}
