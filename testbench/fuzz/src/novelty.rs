//! Decides which cases are kept, and which of those are worth mutating.

use std::sync::Arc;

use fastrand::Rng;
use mrc_coverage::Coverage;

use crate::Case;

/// A longer case hits many bins for its length alone, and would breed longer ones still.
const MAX_PARENT_CYCLES: u64 = 250_000;

/// What the cases so far have done to one bin.
#[derive(Clone, Default)]
struct Record {
    /// How many cases hit the bin.
    cases: u64,
    /// The case that hit it most often, and how often.
    best: Option<(Arc<Case>, u64)>,
}

/// A record for each bin, in the order of [`Coverage::counts`].
#[derive(Default)]
pub struct Novelty(Vec<Record>);

impl Novelty {
    /// Takes a case that passed. Returns whether it hit a bin that no earlier case did.
    pub fn admit(&mut self, case: &Arc<Case>, coverage: &Coverage, cycles: u64) -> bool {
        self.0.resize(coverage.counts().len(), Record::default());
        let mut is_new = false;
        let hit = (self.0.iter_mut().zip(coverage.counts())).filter(|it| *it.1 > 0);
        for (record, &count) in hit {
            is_new |= record.cases == 0;
            record.cases += 1;
            if cycles <= MAX_PARENT_CYCLES && record.best.as_ref().is_none_or(|it| it.1 < count) {
                record.best = Some((case.clone(), count));
            }
        }
        is_new
    }

    /// The best case for a bin, which is drawn in inverse proportion to the cases that have hit it.
    /// What is near a rare bin is mostly what is still missed.
    pub fn parent(&self, random: &mut Rng) -> Option<Arc<Case>> {
        let weighted = (self.0.iter())
            .filter_map(|it| Some((&it.best.as_ref()?.0, (1_u64 << 32).div_ceil(it.cases))));
        let total: u64 = weighted.clone().map(|(_, weight)| weight).sum();
        let mut left = random.u64(..total.max(1));
        for (case, weight) in weighted {
            match left.checked_sub(weight) {
                Some(rest) => left = rest,
                None => return Some(case.clone()),
            }
        }
        None
    }
}

#[test]
fn the_case_with_a_rare_bin_is_the_likeliest_parent() {
    let mut novelty = Novelty::default();
    let mut admit = |number, rare: u64| {
        let json = format!(r#"{{"coverage":{{"counts":{{"common":1,"rare":{rare}}}}}}}"#);
        let case = Arc::new(Case::draw(mrc_bench::Preset::FPGA100, 1, number));
        novelty.admit(&case, &Coverage::from_json(json.as_bytes()).unwrap(), 1)
    };
    let kept = Vec::from_iter((0..20).filter(|&number| admit(number, (number == 7).into())));
    assert_eq!(kept, [0, 7]);
    let mut random = Rng::with_seed(1);
    let is_rare = |_: &u32| novelty.parent(&mut random).unwrap().name() == "case-1-7";
    assert!((900..1000).contains(&(0..1000).filter(is_rare).count()));
}
