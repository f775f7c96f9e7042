//! An angle that depends on some qubits, told by as few of them as we can find.

use rustc_hash::FxHashMap;

/// The values of some qubits, as bits, and the angle for them. Settings that are not listed
/// cannot occur, so any angle will do for those.
pub type Setting = (u128, f64);

pub fn is_same(a: f64, b: f64) -> bool {
    (a - b).abs() < 1e-12
}

/// A set of bits that fixes the angle, and of which none can be spared.
pub fn needed(settings: &[Setting]) -> u128 {
    if settings.iter().all(|setting| is_same(setting.1, settings[0].1)) {
        return 0;
    }
    let varying = settings.iter().fold(0, |varying, setting| varying | (setting.0 ^ settings[0].0));
    let bits = (0..128).map(|place| 1 << place).filter(|bit| varying & bit != 0);
    let mut seen = FxHashMap::default();
    let mut pare = |mask: u128, bit: u128| {
        seen.clear();
        let mut agrees = |&(bits, angle): &Setting| {
            is_same(*seen.entry(bits & mask & !bit).or_insert(angle), angle)
        };
        if settings.iter().all(&mut agrees) { mask & !bit } else { mask }
    };
    let tries = [bits.clone().fold(varying, &mut pare), bits.rev().fold(varying, &mut pare)];
    tries.into_iter().min_by_key(|mask| mask.count_ones()).unwrap_or(varying)
}

/// A decision tree over the bits.
pub enum Tree {
    Leaf(f64),
    Fork(usize, Box<[Tree; 2]>),
}

impl Tree {
    pub fn of(settings: &[Setting]) -> Self {
        let mask = needed(settings);
        if mask == 0 {
            return Self::Leaf(settings.first().map_or(0.0, |setting| setting.1));
        }
        let place = mask.trailing_zeros() as usize;
        let branch = |value: u128| {
            let own = settings.iter().filter(|setting| setting.0 >> place & 1 == value);
            Self::of(&own.map(|&(bits, angle)| (bits & mask, angle)).collect::<Vec<_>>())
        };
        Self::Fork(place, Box::new([0, 1].map(branch)))
    }

    pub fn angle(&self, bits: u128) -> f64 {
        match self {
            Self::Leaf(angle) => *angle,
            Self::Fork(place, branches) => branches[(bits >> place & 1) as usize].angle(bits),
        }
    }

    /// Each angle but 0, after the places and values of the bits that lead to it.
    pub fn leaves(&self) -> Vec<(Vec<(usize, bool)>, f64)> {
        let mut open = vec![(Vec::new(), self)];
        let mut leaves = Vec::new();
        while let Some((path, tree)) = open.pop() {
            match tree {
                Self::Leaf(angle) => {
                    if !is_same(*angle, 0.0) {
                        leaves.push((path, *angle));
                    }
                }
                Self::Fork(place, branches) => {
                    open.extend([true, false].map(|on| {
                        ([&path[..], &[(*place, on)]].concat(), &branches[usize::from(on)])
                    }))
                }
            }
        }
        leaves
    }
}
