//! Runs the real command as a user would.

mod calibration;
mod commands;
mod documentation;
mod experiments;
mod faults;
mod matrices;
mod old_models;
mod other_tools;
mod parquet;
mod propagation;
mod sandbox;
mod tables;
mod tree;
mod wikipedia;
