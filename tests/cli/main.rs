//! Runs the real command as a user would.

mod audit;
mod calibration;
mod commands;
mod documentation;
mod evidence;
mod experiments;
mod faults;
mod honesty;
mod kitchen;
mod label_lists;
mod limits;
mod matrices;
mod messages;
mod old_models;
mod one_table;
mod other_tools;
mod outputs;
mod parquet;
mod propagation;
mod review;
mod sandbox;
mod saved_files;
mod score_order;
#[cfg(unix)]
mod signals;
mod spreadsheets;
mod tables;
mod tree;
mod vectors;
mod vocabularies;
mod wikipedia;
mod words;
