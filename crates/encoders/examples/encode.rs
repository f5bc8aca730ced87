//! Encodes the lines of a file with no cache, for the benchmarks: `encode ENCODER TEXTS VECTORS`.
//!
//! It writes the vectors as raw 32-bit floats, and prints the seconds that cutting and encoding took.

use labelprune_core::Unwatched;
use labelprune_core::encoder::NoCache;
use std::time::Instant;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, encoder, texts, output] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give an encoder, a file of texts and a file for the vectors".into());
    };
    let encoder = labelprune_encoders::load(encoder, &Unwatched)?;
    let texts = std::fs::read_to_string(texts)?;
    encoder.tokeniser.prepare()?;
    let start = Instant::now();
    let vectors = encoder.encode_all(&texts.lines().collect::<Vec<_>>(), "texts", &NoCache, &Unwatched)?;
    println!("{}", start.elapsed().as_secs_f64());
    let numbers: Vec<f32> = (0..vectors.len()).flat_map(|index| vectors.values(index)).collect();
    Ok(std::fs::write(output, bytemuck::cast_slice(&numbers))?)
}
