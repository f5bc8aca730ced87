//! What an encoder's small files say of it, as sentence-transformers reads them.

use crate::unusable;
use labelprune_core::Result;
use labelprune_core::encoder::Pooling;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;

pub const CONFIG_FILE: &str = "config.json";
pub const MODULES_FILE: &str = "modules.json";
pub const POOLING_FILE: &str = "1_Pooling/config.json";
pub const READING_FILE: &str = "sentence_bert_config.json";
pub const TOKENIZER_FILE: &str = "tokenizer.json";
pub const WEIGHTS_FILE: &str = "model.safetensors";

/// These number their positions from just past the padding token's id.
const LIKE_ROBERTA: [&str; 3] = ["roberta", "xlm-roberta", "camembert"];
const GELUS: [&str; 3] = ["gelu", "gelu_new", "gelu_pytorch_tanh"];
/// Time grows with the square of a text's tokens, and its opening says what it is about.
const MOST_TOKENS: usize = 512;

/// An encoder's files, wherever they are.
pub trait Files {
    /// The content of a file, unless the encoder has none of this name.
    fn find(&self, name: &str) -> Result<Option<Vec<u8>>>;

    fn require(&self, name: &str) -> Result<Vec<u8>> {
        self.find(name)?
            .ok_or_else(|| unusable(format!("it has no {name}; name a sentence-transformers model")))
    }
}

fn parse<T: DeserializeOwned>(name: &str, json: &[u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(|error| unusable(format!("its {name} is not as expected: {error}")))
}

fn parse_if_there<T: DeserializeOwned + Default>(files: &dyn Files, name: &str) -> Result<T> {
    files.find(name)?.map_or_else(|| Ok(T::default()), |json| parse(name, &json))
}

#[derive(Deserialize)]
struct Architecture {
    model_type: String,
}

/// The transformer's settings, with the defaults of BERT's own.
#[derive(Debug, Deserialize)]
#[serde(default)]
pub struct Config {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub max_position_embeddings: usize,
    pub layer_norm_eps: f32,
    hidden_act: String,
    position_embedding_type: String,
    pad_token_id: Option<usize>,
    is_decoder: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            hidden_size: 768,
            intermediate_size: 3072,
            num_hidden_layers: 12,
            num_attention_heads: 12,
            max_position_embeddings: 512,
            layer_norm_eps: 1e-12,
            hidden_act: "gelu".into(),
            position_embedding_type: "absolute".into(),
            pad_token_id: None,
            is_decoder: false,
        }
    }
}

impl Config {
    fn check(&self) -> Result<()> {
        let refuse = |what: String| Err(unusable(format!("it has {what}, which labelprune does not run")));
        if !GELUS.contains(&self.hidden_act.as_str()) {
            return refuse(format!("the activation {:?}", self.hidden_act));
        }
        if self.position_embedding_type != "absolute" {
            return refuse(format!("{:?} positions", self.position_embedding_type));
        }
        if self.is_decoder {
            return refuse("a decoder's attention".into());
        }
        Ok(())
    }
}

#[derive(Deserialize)]
struct Module {
    #[serde(rename = "type")]
    class: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reading {
    max_seq_length: Option<usize>,
    do_lower_case: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Prompts {
    prompts: BTreeMap<String, String>,
    default_prompt_name: Option<String>,
}

/// The pooling, which newer files name and older ones mark with a flag.
fn read_pooling(files: &dyn Files, has_prompt: bool) -> Result<Pooling> {
    let settings: BTreeMap<String, serde_json::Value> = parse_if_there(files, POOLING_FILE)?;
    if has_prompt && settings.get("include_prompt").is_some_and(|value| value == false) {
        return Err(unusable("it leaves its prompt out of the pooling, which labelprune does not do"));
    }
    let flagged = settings.iter().filter(|(_, value)| *value == true);
    let mut modes: Vec<&str> = flagged.filter_map(|(key, _)| key.strip_prefix("pooling_mode_")).collect();
    modes.extend(settings.get("pooling_mode").map(|mode| mode.as_str().unwrap_or("several modes")));
    match modes[..] {
        // Only a vector's direction counts, so the divisor of a mean does not.
        [] | ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Ok(Pooling::Mean),
        ["cls" | "cls_token"] => Ok(Pooling::First),
        ["max" | "max_tokens"] => Ok(Pooling::Max),
        _ => Err(unusable(format!(
            "it pools by {}, where labelprune knows mean, cls and max",
            modes.join(" and ").escape_debug()
        ))),
    }
}

/// All that is known of an encoder but its tokenizer and its weights.
#[derive(Debug)]
pub struct Description {
    pub config: Config,
    /// The row of the position embeddings that a text's first token takes.
    pub first_position: usize,
    pub most_tokens: usize,
    pub lower_case: bool,
    pub prompt: String,
    pub pooling: Pooling,
}

impl Description {
    pub fn read(files: &dyn Files) -> Result<Self> {
        let json = files.require(CONFIG_FILE)?;
        let Architecture { model_type } = parse(CONFIG_FILE, &json)?;
        let is_like_roberta = LIKE_ROBERTA.contains(&model_type.as_str());
        if model_type != "bert" && !is_like_roberta {
            return Err(unusable(format!(
                "its architecture is {model_type:?}, and labelprune runs only bert, {}; choose another, or give \
                 its vectors as features",
                LIKE_ROBERTA.join(", ")
            )));
        }
        let config: Config = parse(CONFIG_FILE, &json)?;
        config.check()?;
        for Module { class } in parse_if_there::<Vec<Module>>(files, MODULES_FILE)? {
            if !matches!(class.rsplit('.').next(), Some("Transformer" | "Pooling" | "Normalize")) {
                return Err(unusable(format!("it has the module {class:?}, which labelprune does not run")));
            }
        }

        let reading: Reading = parse_if_there(files, READING_FILE)?;
        let mut prompts: Prompts = parse_if_there(files, "config_sentence_transformers.json")?;
        let prompt =
            prompts.default_prompt_name.and_then(|name| prompts.prompts.remove(&name)).unwrap_or_default();
        let first_position =
            if is_like_roberta { config.pad_token_id.unwrap_or(1).saturating_add(1) } else { 0 };
        let positions = config.max_position_embeddings.saturating_sub(first_position);
        Ok(Self {
            first_position,
            most_tokens: reading.max_seq_length.unwrap_or(positions).min(positions).min(MOST_TOKENS),
            lower_case: reading.do_lower_case,
            pooling: read_pooling(files, !prompt.is_empty())?,
            prompt,
            config,
        })
    }
}
