//! The table and the figure that each experiment writes.

use crate::error::Result;
use labelprune_io::{Column, Format, Location, Output, TableWriter, make_folder};
use std::path::Path;

pub(super) struct Outputs {
    pub table: TableWriter,
    figure: Output,
}

impl Outputs {
    /// Begins `name.tsv` and `name.svg` in `folder`.
    pub fn begin(folder: &Path, name: &str, columns: &'static [Column], inputs: &[&Path]) -> Result<Self> {
        make_folder(folder)?;
        let path = folder.join(name);
        Ok(Self {
            table: TableWriter::create(
                &Location::new(path.with_extension("tsv"), Format::Tsv),
                columns,
                inputs,
            )?,
            figure: Output::create(&path.with_extension("svg"), inputs)?,
        })
    }

    /// Writes the figure, and puts both files at their paths.
    pub fn commit(mut self, svg: &str) -> Result<()> {
        self.figure.write_text(svg)?;
        self.table.finish()?.commit()?;
        Ok(self.figure.commit()?)
    }
}
