//! Feeds a damaged encoder to its reader, which may not panic. `make fuzz` calls it.

use crate::description::{
    CONFIG_FILE, Files, MODULES_FILE, POOLING_FILE, READING_FILE, TOKENIZER_FILE, WEIGHTS_FILE,
};
use labelprune_core::{Result, Unwatched};
use safetensors::Dtype;
use safetensors::tensor::TensorView;

/// Every size of the sample's transformer.
const SIZE: usize = 4;
/// What parts the files, which are damaged as one.
const SEPARATOR: u8 = b'@';

const SMALL_FILES: [(&str, &str); 5] = [
    (
        CONFIG_FILE,
        r#"{"model_type":"roberta","hidden_size":4,"intermediate_size":4,"num_hidden_layers":1,
"num_attention_heads":2,"max_position_embeddings":4,"pad_token_id":0,"layer_norm_eps":1e-5}"#,
    ),
    (MODULES_FILE, r#"[{"type":"models.Transformer"},{"type":"models.Pooling"}]"#),
    (POOLING_FILE, r#"{"pooling_mode_cls_token":false,"pooling_mode_mean_tokens":true}"#),
    (READING_FILE, r#"{"max_seq_length":3,"do_lower_case":true}"#),
    (
        TOKENIZER_FILE,
        r###"{"version":"1.0","added_tokens":[],"normalizer":null,"pre_tokenizer":{"type":"BertPreTokenizer"},
"post_processor":null,"decoder":null,"model":{"type":"WordPiece","unk_token":"?","continuing_subword_prefix":"##",
"max_input_chars_per_word":9,"vocab":{"?":0,"tea":1,"##s":2,"cod":3}}}"###,
    ),
];

fn weights() -> Vec<u8> {
    let layer = |part: &str| format!("encoder.layer.0.{part}");
    let tables = ["word", "position", "token_type"].map(|kind| format!("embeddings.{kind}_embeddings"));
    let linears = [
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.dense",
        "intermediate.dense",
        "output.dense",
    ]
    .map(layer);
    let norms =
        ["embeddings.LayerNorm".into(), layer("attention.output.LayerNorm"), layer("output.LayerNorm")];

    let numbers = [0.5, -0.25, 1.0, 0.125].map(f32::to_le_bytes).concat().repeat(SIZE);
    let matrix = || TensorView::new(Dtype::F32, vec![SIZE, SIZE], &numbers).expect("its sizes fit");
    let row =
        || TensorView::new(Dtype::F32, vec![SIZE], &numbers[..numbers.len() / SIZE]).expect("its sizes fit");
    let mut tensors = Vec::new();
    tensors.extend(tables.iter().chain(&linears).map(|name| (format!("{name}.weight"), matrix())));
    tensors.extend(norms.iter().map(|name| (format!("{name}.weight"), row())));
    tensors.extend(norms.iter().chain(&linears).map(|name| (format!("{name}.bias"), row())));
    safetensors::serialize(tensors, None).expect("memory takes any tensors")
}

/// The small files and then the weights.
struct Joined(Vec<u8>);

impl Files for Joined {
    fn find(&self, wanted: &str) -> Result<Option<Vec<u8>>> {
        let names = SMALL_FILES.map(|(name, _)| name).into_iter().chain([WEIGHTS_FILE]);
        let contents = self.0.splitn(SMALL_FILES.len() + 1, |&byte| byte == SEPARATOR);
        Ok(names.zip(contents).find(|(name, _)| *name == wanted).map(|(_, content)| content.to_vec()))
    }
}

/// Whether the sample is accepted after `damage`. If it is, it must work.
pub fn encoder(damage: impl FnOnce(&[u8]) -> Vec<u8>) -> bool {
    let mut files = SMALL_FILES.map(|(_, json)| json.as_bytes().to_vec()).to_vec();
    files.push(weights());
    let files = Joined(damage(&files.join(&SEPARATOR)));
    let Ok(encoder) = crate::read("sample", &files, &Unwatched) else { return false };
    if encoder.tokeniser.prepare().is_err() {
        return false;
    }
    encoder.encode(["Teas and cod, and more", ""].into_iter());
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sample_is_valid_and_no_part_of_it_is() {
        assert!(encoder(<[u8]>::to_vec));
        for tenths in 0..10 {
            assert!(!encoder(|whole| whole[..whole.len() * tenths / 10].to_vec()));
        }
    }

    #[test]
    fn a_zero_in_place_of_any_digit_causes_no_panic() {
        let with_zero = |digit: usize| {
            encoder(|whole| {
                let mut bytes = whole.to_vec();
                if let Some(byte) = bytes.iter_mut().filter(|byte| byte.is_ascii_digit()).nth(digit) {
                    *byte = b'0';
                }
                bytes
            })
        };
        assert!((0..100).filter(|&digit| !with_zero(digit)).count() > 0);
    }
}
