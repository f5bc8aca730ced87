//! Reads an array in NumPy's `.npy` format (versions 1 to 3), alone or from an `.npz` file.

use arrow_array::types::{ArrowPrimitiveType, Float16Type};
use std::io::Read;

type Half = <Float16Type as ArrowPrimitiveType>::Native;

/// An array whose header has been read.
pub(super) struct Npy<R> {
    input: R,
    /// NumPy's code for the element, such as `<f4`.
    element: String,
    /// Its size in each dimension.
    pub shape: Vec<u64>,
    /// Whether it is stored a column at a time.
    pub is_by_column: bool,
    /// The number of elements that the header promises. Nothing is allocated on its word.
    left: u64,
}

fn between<'a>(text: &'a str, key: &str, open: char, close: char) -> Option<&'a str> {
    Some(text.split_once(key)?.1.split_once(open)?.1.split_once(close)?.0)
}

impl<R: Read> Npy<R> {
    pub fn new(mut input: R) -> Result<Self, String> {
        let mut read = |len: u64| {
            let mut bytes = Vec::new();
            let read = input.by_ref().take(len).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
            if read as u64 == len { Ok(bytes) } else { Err("an array is cut off".to_string()) }
        };
        let start = read(8)?;
        if !start.starts_with(b"\x93NUMPY") {
            return Err("it holds something other than a NumPy array".into());
        }
        let length = read(if start[6] == 1 { 2 } else { 4 })?
            .iter()
            .rev()
            .fold(0, |length, &byte| length << 8 | u64::from(byte));
        let header = String::from_utf8_lossy(&read(length.min(1 << 16))?).into_owned();
        let unknown = "an array's header is not understood";
        let element = between(&header, "'descr'", '\'', '\'').ok_or(unknown)?.into();
        let sizes = between(&header, "'shape'", '(', ')').ok_or(unknown)?.split(',').map(str::trim);
        let shape: Result<Vec<u64>, _> = sizes.filter(|size| !size.is_empty()).map(str::parse).collect();
        let shape = shape.map_err(|_| unknown)?;
        let left = shape.iter().try_fold(1u64, |count, &size| count.checked_mul(size)).ok_or(unknown)?;
        let is_by_column =
            between(&header, "'fortran_order'", ':', ',').is_some_and(|is| is.trim() == "True");
        Ok(Self { input, element, shape, is_by_column, left })
    }

    /// The array as ASCII text, whether it holds bytes or characters.
    pub fn text(self) -> Result<String, String> {
        let mut bytes = Vec::new();
        self.input.take(64).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
        Ok(bytes.into_iter().filter(u8::is_ascii_alphabetic).map(char::from).collect())
    }

    fn fill<const N: usize>(
        &mut self,
        count: usize,
        numbers: &mut Vec<f64>,
        convert: impl Fn([u8; N]) -> f64,
    ) -> Result<(), String> {
        let mut bytes = vec![0; count * N];
        self.input
            .read_exact(&mut bytes)
            .map_err(|error| format!("an array is cut off or damaged ({error})"))?;
        numbers.extend(bytes.as_chunks().0.iter().map(|&bytes| convert(bytes)));
        Ok(())
    }

    /// Hands the elements to `sink`, some at a time. Every integer that can be an index fits an `f64`.
    pub fn for_each(mut self, mut sink: impl FnMut(&[f64]) -> Result<(), String>) -> Result<(), String> {
        let mut numbers = Vec::new();
        while self.left > 0 {
            let count = self.left.min(1 << 13) as usize;
            numbers.clear();
            match self.element.as_str() {
                "<f2" => self.fill(count, &mut numbers, |bytes| Half::from_le_bytes(bytes).to_f64()),
                "<f4" => self.fill(count, &mut numbers, |bytes| f32::from_le_bytes(bytes).into()),
                "<f8" => self.fill(count, &mut numbers, f64::from_le_bytes),
                "|b1" | "|u1" => self.fill(count, &mut numbers, |bytes| u8::from_le_bytes(bytes).into()),
                "|i1" => self.fill(count, &mut numbers, |bytes| i8::from_le_bytes(bytes).into()),
                "<u2" => self.fill(count, &mut numbers, |bytes| u16::from_le_bytes(bytes).into()),
                "<i2" => self.fill(count, &mut numbers, |bytes| i16::from_le_bytes(bytes).into()),
                "<u4" => self.fill(count, &mut numbers, |bytes| u32::from_le_bytes(bytes).into()),
                "<i4" => self.fill(count, &mut numbers, |bytes| i32::from_le_bytes(bytes).into()),
                "<u8" => self.fill(count, &mut numbers, |bytes| u64::from_le_bytes(bytes) as f64),
                "<i8" => self.fill(count, &mut numbers, |bytes| i64::from_le_bytes(bytes) as f64),
                other => Err(format!("an array has the type {other:?}; convert it to float32")),
            }?;
            self.left -= count as u64;
            sink(&numbers)?;
        }
        // The archive checks a member's checksum only when its end is read.
        self.input.read(&mut [0]).map(drop).map_err(|error| format!("an array is damaged ({error})"))
    }
}
