//! What every kind of experiment can do.

use ketboard_backends::counts::Counts;
use ketboard_circuits::Circuit;

use super::{
    controls::{Control, Settings},
    report::Analysis,
};

pub trait Protocol: Send + Sync {
    fn controls(&self) -> &'static [Control];

    /// The words for what its counts may show, each with what a student is told to aim for.
    fn findings(&self) -> &'static [(&'static str, &'static str)];

    fn circuits(&self, settings: Settings) -> Vec<Circuit>;

    /// Each circuit's counts have that circuit's bits, and at least one shot.
    fn analyse(&self, settings: Settings, counts: &[Counts]) -> Analysis;
}
