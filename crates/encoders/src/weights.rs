//! Reads an encoder's tokenizer and weights, and rounds the weights.

use crate::description::{Config, Description, Files, TOKENIZER_FILE, WEIGHTS_FILE};
use crate::unusable;
use half::{bf16, f16};
use labelprune_core::dense::{LONGEST, VectorList};
use labelprune_core::encoder::{Encoder, Layer, Linear, Norm, Tokeniser, TokeniserSettings, Transformer};
use labelprune_core::{Result, Watch};
use safetensors::{Dtype, SafeTensors};
use xxhash_rust::xxh3::Xxh3Default;

/// Part of each fingerprint. Raise it when the forward pass gives other bytes, or old ones would be recalled.
const ARITHMETIC: u8 = 1;
const TOKENS: &str = "embeddings.word_embeddings.weight";

struct Weights<'a> {
    tensors: SafeTensors<'a>,
    /// What a model that was saved with a head puts before each name, such as `bert.`.
    prefix: String,
    config: &'a Config,
}

impl Weights<'_> {
    /// Gives `visit` each row of a tensor. They must have this `length`, and be this many if `rows` says.
    fn for_each_row(
        &self,
        name: &str,
        rows: Option<usize>,
        length: usize,
        mut visit: impl FnMut(&[f32]),
    ) -> Result<()> {
        let wrong = |problem: String| unusable(format!("in its {WEIGHTS_FILE}, {name} {problem}"));
        let tensor =
            self.tensors.tensor(&format!("{}{name}", self.prefix)).map_err(|_| wrong("is missing".into()))?;
        let own_rows = tensor.shape().iter().product::<usize>() / length;
        if tensor.shape().last() != Some(&length)
            || own_rows == 0
            || rows.is_some_and(|rows| rows != own_rows)
        {
            return Err(wrong(format!(
                "has the shape {:?}, which does not fit its config.json",
                tensor.shape()
            )));
        }
        for bytes in tensor.data().chunks_exact((tensor.data().len() / own_rows).max(1)) {
            let halves = bytes.as_chunks().0.iter().copied();
            let row: Vec<f32> = match tensor.dtype() {
                Dtype::F32 => bytemuck::pod_collect_to_vec(bytes),
                Dtype::F16 => halves.map(|bytes| f16::from_le_bytes(bytes).to_f32()).collect(),
                Dtype::BF16 => halves.map(|bytes| bf16::from_le_bytes(bytes).to_f32()).collect(),
                other => return Err(wrong(format!("holds {other:?}, and not floats"))),
            };
            if row.iter().filter(|number| !number.is_finite()).count() > 0 {
                return Err(wrong("holds NaN or an infinite number".into()));
            }
            visit(&row);
        }
        Ok(())
    }

    fn numbers(&self, name: &str, rows: Option<usize>, length: usize) -> Result<Vec<f32>> {
        let mut numbers = Vec::new();
        self.for_each_row(name, rows, length, |row| numbers.extend_from_slice(row))?;
        Ok(numbers)
    }

    /// One matrix that gives the outputs of all those named, one after another.
    fn linear(&self, names: &[String], inputs: usize, outputs: usize) -> Result<Linear> {
        let mut weights = Vec::new();
        let mut bias = Vec::new();
        for name in names {
            weights.extend(self.numbers(&format!("{name}.weight"), Some(outputs), inputs)?);
            bias.extend(self.numbers(&format!("{name}.bias"), Some(1), outputs)?);
        }
        Ok(Linear::new(inputs, &weights, &bias))
    }

    fn norm(&self, owner: &str) -> Result<Norm> {
        let part =
            |part: &str| self.numbers(&format!("{owner}.LayerNorm.{part}"), Some(1), self.config.hidden_size);
        Ok(Norm::new(&part("weight")?, &part("bias")?, self.config.layer_norm_eps))
    }

    fn layer(&self, index: usize) -> Result<Layer> {
        let length = self.config.hidden_size;
        let inner = self.config.intermediate_size;
        let name = |part: &str| format!("encoder.layer.{index}.{part}");
        let projections = ["query", "key", "value"].map(|part| name(&format!("attention.self.{part}")));
        Ok(Layer {
            projection: self.linear(&projections, length, length)?,
            attended: self.linear(&[name("attention.output.dense")], length, length)?,
            attention_norm: self.norm(&name("attention.output"))?,
            expansion: self.linear(&[name("intermediate.dense")], length, inner)?,
            contraction: self.linear(&[name("output.dense")], inner, length)?,
            output_norm: self.norm(&name("output"))?,
        })
    }

    /// The rows for a text's positions. Every token is of the first type, so that type's row is added in.
    fn positions(&self, description: &Description) -> Result<Vec<f32>> {
        let length = self.config.hidden_size;
        let rows = Some(self.config.max_position_embeddings);
        let all = self.numbers("embeddings.position_embeddings.weight", rows, length)?;
        let types = self.numbers("embeddings.token_type_embeddings.weight", None, length)?;
        let used = all.chunks_exact(length).skip(description.first_position).take(description.most_tokens);
        Ok(used
            .flat_map(|row| row.iter().zip(&types).map(|(position, of_type)| position + of_type))
            .collect())
    }

    fn transformer(&self, description: &Description) -> Result<Transformer> {
        let Config { hidden_size: length, intermediate_size, num_attention_heads: heads, .. } = *self.config;
        if [length, intermediate_size].iter().any(|size| !(1..=LONGEST).contains(size))
            || !length.is_multiple_of(heads)
        {
            return Err(unusable(format!(
                "its sizes must be from 1 to {LONGEST}, and its heads must divide its hidden size"
            )));
        }
        let mut tokens = VectorList::new(length, 0);
        self.for_each_row(TOKENS, None, length, |row| tokens.push(row))?;
        Ok(Transformer {
            tokens: tokens.finish(),
            positions: self.positions(description)?.into(),
            input_norm: self.norm("embeddings")?,
            heads,
            layers: (0..self.config.num_hidden_layers)
                .map(|index| self.layer(index))
                .collect::<Result<_>>()?,
            pooling: description.pooling,
        })
    }
}

pub fn read(name: &str, description: &Description, files: &dyn Files, watch: &dyn Watch) -> Result<Encoder> {
    let json = files.require(TOKENIZER_FILE)?;
    let bytes = files.require(WEIGHTS_FILE)?;
    watch.begin("reading the encoder", 0);
    let mut fingerprint = Xxh3Default::new();
    for part in [&[ARITHMETIC], format!("{description:?}").as_bytes(), &json, &bytes] {
        fingerprint.update(part);
    }

    let settings = TokeniserSettings {
        json: json.into(),
        most_tokens: description.most_tokens,
        lower_case: description.lower_case,
        prompt: description.prompt.clone(),
    };
    let tokeniser = Tokeniser::new(settings);
    let tensors = SafeTensors::deserialize(&bytes).map_err(|error| {
        unusable(format!("its {WEIGHTS_FILE} is cut off or damaged ({error}); fetch it again"))
    })?;
    let prefix =
        tensors.names().iter().filter_map(|name| name.strip_suffix(TOKENS)).min().unwrap_or("").into();
    let transformer = Weights { tensors, prefix, config: &description.config }.transformer(description)?;
    Ok(Encoder { name: name.into(), fingerprint: fingerprint.digest(), tokeniser, transformer })
}
