//! Named measures, and the structs that hold their values.

use serde::{Deserialize, Serialize};

/// How a rule sees a measure's value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Transform {
    /// As it is, for a measure whose differences matter. It must lie within ±30.
    Linear,
    /// As the logarithm of the value plus this floor, the size below which differences stop
    /// mattering. It is for a measure that is never negative, and whose ratios matter.
    Log(f32),
}

/// One kind of evidence. Saved models know it by its name, so a new formula needs a new name.
#[derive(Clone, Copy, Debug)]
pub struct Measure {
    /// Its name in models and explanations.
    pub name: &'static str,
    /// How a newly fitted rule sees it; a saved rule keeps its own transform. With none, only the
    /// saved rules that name it read it.
    pub transform: Option<Transform>,
}

/// A struct with an `f32` for each of some measures. `measures!` declares one.
pub trait Measures: bytemuck::Pod {
    /// Its measures, in the order of its fields.
    const ALL: &[Measure];
}

/// The ways in which a measure is declared.
pub(crate) mod declared {
    use super::Transform;

    pub const LINEAR: Option<Transform> = Some(Transform::Linear);
    pub const RETIRED: Option<Transform> = None;

    pub const fn log(floor: f32) -> Option<Transform> {
        Some(Transform::Log(floor))
    }
}

/// Declares a struct of [`Measures`]: each field with its name, and how new rules see it.
macro_rules! measures {
    (
        $(#[$doc:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_doc:meta])* $field:ident: $measure:literal, $transform:expr;)*
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        $visibility struct $name {
            $($(#[$field_doc])* pub(crate) $field: f32,)*
        }

        impl $crate::evidence::Measures for $name {
            const ALL: &[$crate::evidence::Measure] = {
                use $crate::evidence::declared::*;
                &[$($crate::evidence::Measure { name: $measure, transform: $transform },)*]
            };
        }
    };
}
pub(crate) use measures;
