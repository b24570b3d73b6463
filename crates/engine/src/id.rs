//! Ids that sort by time and lead to their root instance without a search.

use std::{fmt, str::FromStr};

use ontide_expr::Time;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// A version 7 UUID whose last 32 bits are a serial number: zero for a root instance, and counting up
/// for all that belongs to it. The rows of one root therefore lie together in any table keyed by id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Id(Uuid);

impl Id {
    pub const MIN: Self = Self(Uuid::nil());
    pub const MAX: Self = Self(Uuid::max());
    /// How many bits of `distinction` a root id holds.
    pub const DISTINCTION_BITS: u32 = 42;

    /// Roots of the same millisecond sort by `distinction`.
    pub fn new_root(now: Time, distinction: u64) -> Self {
        let millis = u128::from(now.0.cast_unsigned()) & 0xFFFF_FFFF_FFFF;
        let (high, low) = (u128::from(distinction >> 30) & 0xFFF, u128::from(distinction) & 0x3FFF_FFFF);
        let (version, variant) = (7, 0b10);
        Self(Uuid::from_u128(millis << 80 | version << 76 | high << 64 | variant << 62 | low << 32))
    }

    #[must_use]
    pub fn root(self) -> Self {
        self.with_serial(0)
    }

    /// The highest id that can belong to the same root.
    #[must_use]
    pub fn last_of_root(self) -> Self {
        self.with_serial(u32::MAX)
    }

    pub fn as_bytes(&self) -> &[u8; 16] {
        self.0.as_bytes()
    }

    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(Uuid::from_bytes(bytes))
    }

    pub(crate) fn serial(self) -> u32 {
        self.0.as_u128() as u32
    }

    #[must_use]
    pub fn with_serial(self, serial: u32) -> Self {
        Self(Uuid::from_u128(self.0.as_u128() >> 32 << 32 | u128::from(serial)))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl FromStr for Id {
    type Err = uuid::Error;

    fn from_str(text: &str) -> Result<Self, uuid::Error> {
        Uuid::try_parse(text).map(Self)
    }
}
