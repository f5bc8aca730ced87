//! Cuts a text into the encoder's tokens.

use crate::store::Array;
use crate::text::without_markup;
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};
use tokenizers::{EncodeOptions, Override, TruncationParams};

/// A token stands for far fewer bytes than this on average, so the rest of a text need not be looked at.
const BYTES_A_TOKEN: usize = 16;

/// How texts are cut.
#[derive(Clone, Serialize, Deserialize)]
pub struct TokeniserSettings {
    /// The encoder's `tokenizer.json`.
    pub json: Array<u8>,
    /// The tokens that are read of a text's opening.
    pub most_tokens: usize,
    /// Whether texts are put in lower case first.
    pub lower_case: bool,
    /// What is put before each text.
    pub prompt: String,
}

/// Cuts texts.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tokeniser {
    settings: TokeniserSettings,
    /// A large tokenizer takes a second to parse, and a run whose vectors are all cached never needs it.
    #[serde(skip)]
    parsed: Arc<OnceLock<Result<tokenizers::Tokenizer, String>>>,
}

impl Tokeniser {
    /// One that cuts as `settings` say.
    pub fn new(settings: TokeniserSettings) -> Self {
        Self { settings, parsed: Arc::default() }
    }

    /// Makes it ready, or says why it cannot cut texts.
    pub fn prepare(&self) -> Result<()> {
        let unusable = |error| Error::Model(format!("the encoder's tokenizer.json cannot be used: {error}"));
        self.try_cut("a").map(drop).map_err(unusable)
    }

    /// The tokens that are read of a text's opening.
    pub fn most_tokens(&self) -> usize {
        self.settings.most_tokens
    }

    /// As much of a text as can make a difference, without any HTML.
    pub fn opening(&self, text: &str) -> String {
        let plain = without_markup(text);
        let plain = plain.trim();
        plain[..plain.floor_char_boundary(self.most_tokens().saturating_mul(BYTES_A_TOKEN))].into()
    }

    fn try_cut(&self, opening: &str) -> tokenizers::Result<Vec<u32>> {
        let TokeniserSettings { most_tokens, lower_case, prompt, .. } = &self.settings;
        let text = format!("{prompt}{opening}");
        let mut truncation = TruncationParams::default();
        truncation.max_length = *most_tokens;
        let mut options = EncodeOptions::default();
        options.padding = Override::Off;
        options.truncation = truncation.into();
        let mut tokens = Vec::new();
        let parse = || tokenizers::from_bytes(&*self.settings.json).map_err(|error| error.to_string());
        let parsed = self.parsed.get_or_init(parse).as_ref().map_err(String::as_str)?;
        parsed.encode_into(&if *lower_case { text.to_lowercase() } else { text }, &options, &mut tokens)?;
        Ok(tokens.into_iter().map(|token| token.id()).collect())
    }

    /// The ids of a text's first tokens, with the special ones around them. A blank text has none, and
    /// neither has one that the tokenizer cannot spell.
    pub fn cut(&self, text: &str) -> Vec<u32> {
        match self.opening(text).as_str() {
            "" => Vec::new(),
            opening => self.try_cut(opening).unwrap_or_default(),
        }
    }
}
