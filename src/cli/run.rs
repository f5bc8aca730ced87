//! Turns each command's flags into its job, runs that, and shows the summary.

use super::console::{Console, Role, print};
use super::flags::{self, Cli, Command};
use super::progress::Progress;
use super::serve::serve;
use labelprune_io::Reader;
use labelprune_jobs::Result;
use labelprune_jobs::audit::Audit;
use labelprune_jobs::demo::Demo;
use labelprune_jobs::evaluate::Evaluate;
use labelprune_jobs::experiment::{Pruning, Theory};
use labelprune_jobs::explain::Explain;
use labelprune_jobs::files::InputFiles;
use labelprune_jobs::import::ImportWikipedia;
use labelprune_jobs::inspect::Inspect;
use labelprune_jobs::predict::{ModelRef, Predict};
use labelprune_jobs::propagate::Propagate;
use labelprune_jobs::prune::Prune;
use labelprune_jobs::tag::Tag;
use labelprune_jobs::train::Train;

pub(super) fn run(Cli { command, general }: Cli) -> Result<()> {
    let console =
        &Console { quiet: general.quiet, json: general.json, progress: Progress::new(general.quiet) };
    let reader =
        Reader { columns: &general.columns, split: general.split.as_deref(), watch: &console.progress };
    match command {
        Command::Demo(flags) => console.show(Role::Account, Demo { folder: flags.output }.run(reader)),
        Command::Tag(flags) => {
            let job = Tag { review: flags.review, ..Tag::into_folder(flags.training.into(), flags.output) };
            console.show(Role::Account, job.run(reader).map(|results| results.summary))
        }
        Command::Audit(flags) => {
            let job = Audit::into_folder(flags.training.into(), flags.output);
            console.show(Role::Account, job.run(reader).map(|results| results.summary))
        }
        Command::Train(flags) => {
            let job = Train { training: flags.training.into(), model: flags.output, report: flags.report };
            console.show(Role::Account, job.run(reader))
        }
        Command::Predict(flags) => predict(flags, console, reader),
        Command::Evaluate(flags) => evaluate(flags, console, reader),
        Command::Explain(flags) => explain(flags, console, reader),
        Command::Inspect(flags) => inspect(flags, console),
        Command::Propagate(flags) => propagate(flags, console, reader),
        Command::Prune(flags) => prune(flags, console, reader),
        Command::Experiment(flags) => experiment(flags, console, reader),
        Command::Import(flags::Import::Wikipedia { files, output, url_prefix }) => {
            console.show(Role::Account, ImportWikipedia { files, url_prefix, folder: output }.run(reader))
        }
        Command::Serve(flags) => serve(flags, console, reader),
    }
}

fn predict(flags: flags::Predict, console: &Console, reader: Reader) -> Result<()> {
    let job = Predict {
        model: ModelRef::Saved(&flags.model),
        items: flags.items,
        review: flags.review,
        language: flags.naming.language,
        inputs: InputFiles { table: flags.table, ..flags.inputs.into() },
        cut: flags.cut.into(),
        output: console.table(flags.output)?,
    };
    console.show(Role::Message, job.run(reader))
}

fn evaluate(flags: flags::Evaluate, console: &Console, reader: Reader) -> Result<()> {
    let labels = flags.labels.files(Vec::new());
    let job = Evaluate {
        predictions: flags.predictions.unwrap_or_else(|| labels.labels.clone()),
        labels,
        propensity: flags.propensity,
        exclude: flags.exclude,
        gamma: flags.gamma,
        model: flags.model.as_deref().map(ModelRef::Saved),
        baseline: flags.baseline,
        train_labels: flags.train_labels,
        filter: flags.filter.into(),
    };
    console.show(Role::Result, job.run(reader))
}

fn explain(flags: flags::Explain, console: &Console, reader: Reader) -> Result<()> {
    let job = Explain {
        model: flags.model,
        item: flags.item,
        label: flags.label,
        language: flags.naming.language,
        inputs: InputFiles { table: flags.table, ..flags.inputs.into() },
        cut: flags.cut.into(),
    };
    console.show(Role::Result, job.run(reader))
}

fn inspect(flags: flags::Inspect, console: &Console) -> Result<()> {
    let role = if flags.labels { Role::Message } else { Role::Result };
    let verdicts = if flags.labels { console.table(flags.output)? } else { None };
    console.show(role, Inspect { model: flags.model, verdicts, language: flags.naming.language }.run())
}

fn propagate(flags: flags::Propagate, console: &Console, reader: Reader) -> Result<()> {
    let job = Propagate {
        labels: flags.labels.into(),
        graph: flags.graph,
        top: flags.top,
        propagation: flags.propagation.into(),
        output: console.table(flags.output)?,
    };
    console.show(Role::Message, job.run(reader))
}

fn prune(flags: flags::Prune, console: &Console, reader: Reader) -> Result<()> {
    let job = Prune {
        labels: flags.labels.into(),
        scores: flags.scores,
        gamma: flags.gamma,
        predictions: flags.predictions,
        annif_exclude: flags.annif_exclude,
        filter: flags.filter.into(),
        // Annif's rule takes the table's place.
        output: if flags.annif_exclude.is_some() { None } else { console.table(flags.output)? },
    };
    let pruned = job.run(reader);
    let rule = pruned.as_ref().ok().and_then(|pruned| pruned.exclusion.as_ref()?.rule.clone());
    console.show(Role::Message, pruned)?;
    match rule {
        Some(rule) if !console.json => print(&format!("{rule}\n")),
        _ => Ok(()),
    }
}

fn experiment(flags: flags::Experiment, console: &Console, reader: Reader) -> Result<()> {
    match flags {
        flags::Experiment::Pruning { labels, graph, gamma, common } => {
            let job = Pruning {
                labels: labels.into(),
                graph,
                gammas: gamma,
                seed: common.seed,
                folder: common.output,
            };
            console.show(Role::Account, job.run(reader))
        }
        flags::Experiment::Theory(common) => {
            console.show(Role::Account, Theory { seed: common.seed, folder: common.output }.run())
        }
    }
}
