//! Sorts named bins into the plan's features and groups, for reports.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::plan::{Definition, Feature, definitions};

/// The groups of one feature, such as loss recovery.
pub struct FeatureCoverage<'a> {
    /// The feature's name.
    pub name: &'static str,
    /// The feature's groups, in the plan's order.
    pub groups: Vec<GroupCoverage<'a>>,
}

/// The bins of one group.
pub struct GroupCoverage<'a> {
    /// The first word of each bin's name.
    pub name: &'a str,
    /// What the bins mean; empty if the plan has no such group.
    pub about: &'static str,
    /// The name of each axis; empty if the plan has no such group.
    pub axes: Vec<&'static str>,
    /// The group's bins, in the plan's order.
    pub bins: Vec<BinCoverage<'a>>,
}

/// One bin of a group.
pub struct BinCoverage<'a> {
    /// The bin's name after that of its group: a word for each axis, with dots between.
    pub values: &'a str,
    /// The index of each of those words on its axis; `usize::MAX` for one that the plan has not.
    pub indices: Vec<usize>,
    /// How often the bin was hit.
    pub count: u64,
    /// Why the design cannot hit the bin.
    pub waiver: Option<&'a str>,
}

/// How much of some part of the plan was hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Score {
    /// The bins that were hit.
    pub hit: usize,
    /// The bins that were hit or are not waived.
    pub bins: usize,
}

impl Score {
    fn of<'a>(bins: impl Iterator<Item = &'a BinCoverage<'a>>) -> Self {
        bins.fold(Self { hit: 0, bins: 0 }, |sum, bin| Self {
            hit: sum.hit + usize::from(bin.count > 0),
            bins: sum.bins + usize::from(bin.count > 0 || bin.waiver.is_none()),
        })
    }

    /// The share that was hit. It is rounded down, so that only all of them is `100.0%`.
    pub fn percent(self) -> String {
        let permille = (1000 * self.hit).checked_div(self.bins);
        permille.map_or("-".into(), |it| format!("{}.{}%", it / 10, it % 10))
    }
}

impl FeatureCoverage<'_> {
    /// How many of the feature's bins were hit.
    pub fn score(&self) -> Score {
        Score::of(self.groups.iter().flat_map(|group| &group.bins))
    }
}

impl GroupCoverage<'_> {
    /// How many of the group's bins were hit.
    pub fn score(&self) -> Score {
        Score::of(self.bins.iter())
    }
}

/// Takes the name, count and waiver of each bin.
pub fn by_feature<'a>(
    bins: impl Iterator<Item = (&'a str, u64, Option<&'a str>)>,
) -> Vec<FeatureCoverage<'a>> {
    let mut groups = BTreeMap::<&str, Vec<BinCoverage<'_>>>::new();
    for (name, count, waiver) in bins {
        let (group, values) = name.split_once('.').unwrap_or((name, ""));
        groups.entry(group).or_default().push(BinCoverage {
            values,
            indices: Vec::new(),
            count,
            waiver,
        });
    }
    let mut features = BTreeMap::<Feature, Vec<GroupCoverage<'_>>>::new();
    for definition in definitions() {
        if let Some(bins) = groups.remove(definition.name) {
            let group = planned_group(definition, bins);
            features.entry(definition.feature).or_default().push(group);
        }
    }
    for (name, bins) in groups {
        (features.entry(Feature::Other).or_default()).push(GroupCoverage {
            name,
            about: "",
            axes: Vec::new(),
            bins,
        });
    }
    let named = |(feature, groups): (Feature, _)| FeatureCoverage {
        name: feature.name(),
        groups,
    };
    features.into_iter().map(named).collect()
}

fn planned_group<'a>(definition: &Definition, mut bins: Vec<BinCoverage<'a>>) -> GroupCoverage<'a> {
    let axes = definition.axes.iter();
    let words = Vec::from_iter(axes.clone().map(|axis| Vec::from_iter(axis.words())));
    for bin in &mut bins {
        let index = |(word, known): (&str, &Vec<String>)| known.iter().position(|it| it == word);
        let indices = bin.values.split('.').zip(&words).map(index);
        bin.indices = indices.map(|it| it.unwrap_or(usize::MAX)).collect();
    }
    bins.sort_by(|a, b| a.indices.cmp(&b.indices));
    GroupCoverage {
        name: definition.name,
        about: definition.about,
        axes: axes.map(|axis| axis.name()).collect(),
        bins,
    }
}
