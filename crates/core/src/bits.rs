//! Answers to many questions as the bits of one number.
//!
//! A branch that cannot be predicted costs as much as dozens of instructions. So hot loops first note
//! their answers as bits, and then visit only those that are set.

/// The most answers in a mask.
pub(crate) const WIDTH: usize = u64::BITS as usize;

/// A bit for each of up to [`WIDTH`] answers, the first lowest.
#[inline(always)]
pub(crate) fn mask(answers: impl Iterator<Item = bool>) -> u64 {
    answers.enumerate().fold(0, |mask, (index, answer)| mask | u64::from(answer) << index)
}

/// The indices of the set bits, in rising order.
#[inline(always)]
pub(crate) fn indices(mut mask: u64) -> impl ExactSizeIterator<Item = usize> {
    (0..mask.count_ones()).map(move |_| {
        let index = mask.trailing_zeros() as usize;
        mask &= mask - 1;
        index % WIDTH
    })
}
