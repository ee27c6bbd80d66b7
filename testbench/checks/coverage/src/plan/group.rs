//! A group of bins, and the macro in which the plan is written.

use super::axis::Axis;

/// The most axes of one group.
const MAX_AXES: usize = 4;

/// What a group helps to verify. Reports keep this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    Frames,
    Messages,
    Feedback,
    Recovery,
    Reordering,
    Windows,
    Paths,
    Congestion,
    SeveralQps,
    Errors,
    Pipeline,
    Streams,
    Registers,
    /// A stored file has a group that the plan has not.
    Other,
}

impl Feature {
    pub fn name(self) -> &'static str {
        match self {
            Self::Frames => "frames",
            Self::Messages => "messages",
            Self::Feedback => "feedback",
            Self::Recovery => "loss recovery",
            Self::Reordering => "reordering",
            Self::Windows => "windows and wraps",
            Self::Paths => "paths",
            Self::Congestion => "congestion",
            Self::SeveralQps => "several QPs",
            Self::Errors => "errors and resets",
            Self::Pipeline => "pipeline",
            Self::Streams => "streams and stalls",
            Self::Registers => "registers",
            Self::Other => "other",
        }
    }
}

/// Bins of one kind: one for each *cell*, a value on every axis, that no rule leaves out.
pub struct Definition {
    pub name: &'static str,
    pub feature: Feature,
    /// The group's doc comment.
    pub about: &'static str,
    pub axes: &'static [Axis],
    /// Patterns for the cells that cannot happen or mean nothing.
    pub except: &'static [&'static str],
}

impl Definition {
    pub fn cells(&self) -> usize {
        self.axes.iter().map(|axis| axis.len()).product()
    }

    /// A cell's index on each axis.
    pub fn indices(&self, mut cell: usize) -> impl Iterator<Item = usize> + use<> {
        let mut indices = [0; MAX_AXES];
        for (index, axis) in indices.iter_mut().zip(self.axes).rev() {
            (cell, *index) = (cell / axis.len(), cell % axis.len());
        }
        indices.into_iter().take(self.axes.len())
    }

    /// The name of a cell's bin, if it has one.
    pub fn bin(&self, cell: usize) -> Option<String> {
        let words = (self.axes.iter().zip(self.indices(cell))).map(|(axis, at)| axis.word(at));
        let words = Vec::from_iter(words).join(".");
        let is_left_out = self.except.iter().any(|rule| matches(rule, &words));
        (!is_left_out).then(|| format!("{}.{words}", self.name))
    }
}

/// Whether each word of `pattern` is `*` or, between `|`, has that word of `name`. Words are parted
/// by dots, and those that the pattern lacks at its end may be anything.
pub fn matches(pattern: &str, name: &str) -> bool {
    let mut words = name.split('.');
    pattern.split('.').all(|choices| {
        let is_choice = |word| choices == "*" || choices.split('|').any(|it| it == word);
        words.next().is_some_and(is_choice)
    })
}

/// The groups of one part of the plan.
pub trait Part: Copy {
    const ALL: &[Definition];

    /// The group's place in [`Self::ALL`].
    fn index(self) -> usize;
}

macro_rules! plan {
    ($($feature:ident {$(
        $(#[doc = $about:literal])+
        $group:ident $name:literal: $($axis:expr),+ $(=> except $except:expr)?;
    )+})+) => {
        #[derive(Clone, Copy)]
        pub enum Group {
            $($($(#[doc = $about])+ $group,)+)+
        }

        impl super::group::Part for Group {
            const ALL: &[super::group::Definition] = &[$($(super::group::Definition {
                name: $name,
                feature: super::group::Feature::$feature,
                about: concat!($($about),+).trim_ascii(),
                axes: &[$($axis),+],
                except: plan!(@except $($except)?),
            },)+)+];

            #[inline]
            fn index(self) -> usize {
                self as usize
            }
        }
    };
    (@except) => { &[] };
    (@except $rules:expr) => { &$rules };
}
pub(super) use plan;
