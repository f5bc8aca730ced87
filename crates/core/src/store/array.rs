//! An immutable array that is cheap to clone and may be part of a mapped file.

use super::file;
use bytemuck::Pod;
use bytes::Bytes;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use std::marker::PhantomData;
use std::ops::Deref;

/// A shared slice of plain values. It is serialised as its offset and length in a [`file`].
#[derive(Clone)]
pub struct Array<T> {
    /// They are `len` values of `T`, and aligned as those.
    bytes: Bytes,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Array<T> {
    /// The values that some bytes hold, if they are whole and aligned.
    fn new(bytes: Bytes) -> Option<Self> {
        let len = bytemuck::try_cast_slice::<u8, T>(&bytes).ok()?.len();
        Some(Self { bytes, len, element: PhantomData })
    }
}

/// Lets [`Bytes`] hold a vector of any plain type without copying it.
struct Owner<T> {
    values: Vec<T>,
}

impl<T: Pod> AsRef<[u8]> for Owner<T> {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.values)
    }
}

impl<T: Pod + Send> From<Vec<T>> for Array<T> {
    fn from(values: Vec<T>) -> Self {
        Self::new(Bytes::from_owner(Owner { values })).expect("a vector is aligned")
    }
}

impl<T: Pod + Send> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Vec::from_iter(values).into()
    }
}

impl<T: Pod + Send> Default for Array<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `new` checked this very cast, and the bytes neither move nor change. Checking it at each use
        // would add several instructions to every look-up in a model.
        unsafe { std::slice::from_raw_parts(self.bytes.as_ptr().cast(), self.len) }
    }
}

impl<T> Serialize for Array<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let extent = file::deposit(&self.bytes)
            .ok_or_else(|| ser::Error::custom("arrays are saved only in model files"))?;
        extent.serialize(serializer)
    }
}

impl<'de, T: Pod + Send> Deserialize<'de> for Array<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let extent = Deserialize::deserialize(deserializer)?;
        let array = |bytes: Bytes| if bytes.is_empty() { Some(Self::default()) } else { Self::new(bytes) };
        file::withdraw(extent)
            .and_then(array)
            .ok_or_else(|| de::Error::custom("an array lies outside the file"))
    }
}
