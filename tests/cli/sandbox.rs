//! A scratch folder to run the command in.

use arrow_array::{ArrayRef, RecordBatch};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub const BINARY: &str = env!("CARGO_BIN_EXE_labelprune");

pub struct Sandbox(tempfile::TempDir);

pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// The rows of a TSV table, without its header.
pub fn rows(table: &str) -> Vec<Vec<&str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect()).collect()
}

pub fn number(value: &serde_json::Value) -> f64 {
    value.as_f64().unwrap()
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A sandbox with three examples, two other items and a graph.
    pub fn small() -> Self {
        let sandbox = Self::new();
        sandbox.write("labels.tsv", "item\tlabel\na\tx\na\ty\nb\ty\nc\tz\n");
        sandbox.write(
            "edges.tsv",
            "query\titem\tweight\nq\ta\t1\nq\tb\t3\nq\tu\t1\nr\tc\t2\nr\tu\t1\ns\tu\t2\ns\tv\t2\n",
        );
        sandbox
    }

    /// A sandbox with the demo's inputs and results.
    pub fn demo() -> Self {
        let sandbox = Self::new();
        sandbox.ok("demo -o .");
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn write_parquet(&self, name: &str, columns: Vec<(&str, ArrayRef)>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        let batch = RecordBatch::try_from_iter(columns).unwrap();
        let file = std::fs::File::create(path).unwrap();
        let mut writer = parquet::arrow::ArrowWriter::try_new(file, batch.schema(), None).unwrap();
        writer.write(&batch).unwrap();
        writer.close().unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// The names in a folder, hidden ones too.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str, input: &str) -> Outcome {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// The standard output of a run that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let outcome = self.run(arguments, "");
        assert_eq!(outcome.status, Some(0), "{arguments}: {}", outcome.stderr);
        outcome.stdout
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    /// Checks that a run fails with this status and a message that has all these parts.
    #[track_caller]
    pub fn fails(&self, arguments: &str, status: i32, parts: &[&str]) {
        let Outcome { status: actual, stdout, stderr } = self.run(arguments, "");
        assert_eq!((actual, stdout.as_str()), (Some(status), ""), "{arguments}: {stderr}");
        assert!(
            parts.iter().all(|part| stderr.contains(part)),
            "{arguments}: {stderr} lacks one of {parts:?}"
        );
    }
}

pub fn compressed(extension: &str, bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    match extension {
        "gz" => flate2::write::GzEncoder::new(&mut out, Default::default()).write_all(bytes),
        "bz2" => bzip2::write::BzEncoder::new(&mut out, Default::default()).write_all(bytes),
        _ => zstd::stream::copy_encode(bytes, &mut out, 0),
    }
    .unwrap();
    out
}
