//! Runs the real command as a user would.

mod calibration;
mod commands;
mod documentation;
mod evidence;
mod experiments;
mod faults;
mod honesty;
mod matrices;
mod messages;
mod old_models;
mod other_tools;
mod parquet;
mod propagation;
mod sandbox;
mod score_order;
#[cfg(unix)]
mod signals;
mod tables;
mod tree;
mod vectors;
mod vocabularies;
mod wikipedia;
