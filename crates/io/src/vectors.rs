//! Dense vectors as they are read: all of one length, and finite.

/// The vectors of some of a batch's rows.
#[derive(Default)]
pub struct Vectors {
    /// The rows that have one.
    rows: Vec<u32>,
    numbers: Vec<f32>,
    /// Where the first stands in its file, such as "line 12". Only once batches meet is its length checked.
    first_place: String,
}

fn require_length(length: usize, earlier: Option<usize>) -> Result<(), String> {
    match earlier {
        Some(earlier) if earlier != length => Err(format!(
            "the vector has {length} numbers, but those before it have {earlier}; make all with one model"
        )),
        _ => Ok(()),
    }
}

impl Vectors {
    /// The length of each, if there are any.
    pub(crate) fn length(&self) -> Option<usize> {
        self.numbers.len().checked_div(self.rows.len())
    }

    /// Checks the vector of a row, and adds it.
    pub(crate) fn push(
        &mut self,
        row: usize,
        vector: &[f32],
        place: impl FnOnce() -> String,
    ) -> Result<(), String> {
        if vector.is_empty() {
            return Err("the vector is empty; write null where there is none".into());
        }
        require_length(vector.len(), self.length())?;
        if let Some(index) = vector.iter().position(|number| !number.is_finite()) {
            return Err(format!(
                "number {} of the vector is {}; each must be finite, from -3e38 to 3e38",
                index + 1,
                vector[index]
            ));
        }
        if self.rows.is_empty() {
            self.first_place = place();
        }
        self.rows.push(row as u32);
        self.numbers.extend_from_slice(vector);
        Ok(())
    }

    /// Checks that they are as long as those of earlier batches.
    pub(crate) fn require_length(&self, earlier: Option<usize>) -> Result<(), String> {
        let Some(length) = self.length() else { return Ok(()) };
        require_length(length, earlier).map_err(|problem| format!("{}: {problem}", self.first_place))
    }

    /// Each with its row.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &[f32])> {
        let vectors = self.numbers.chunks_exact(self.length().unwrap_or(1));
        self.rows.iter().map(|&row| row as usize).zip(vectors)
    }
}
