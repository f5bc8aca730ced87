//! Matrices and vectors.

use super::{Sample, edited};
use crate::formats::npz;
use crate::{Format, Table};
use std::io::{Cursor, Write};

/// The arrays of a SciPy matrix. They are zipped after the edits, so that no checksum stops them.
pub fn npy(edits: &[u8]) -> bool {
    let numbers = |numbers: &[i32]| {
        (
            "<i4",
            format!("{},", numbers.len()),
            numbers.iter().flat_map(|number| number.to_le_bytes()).collect(),
        )
    };
    let arrays = [
        ("|S3", String::new(), b"csr".to_vec()),
        numbers(&[2, 3]),
        numbers(&[5, 6]),
        numbers(&[0, 2]),
        numbers(&[0, 1, 2]),
        numbers(&[0, 1]),
        numbers(&[2, 0]),
    ];
    let files = arrays.map(|(kind, shape, data): (&str, String, Vec<u8>)| {
        let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape}), }}\n");
        [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), &data].concat()
    });
    let (mut archive, bytes) =
        (zip::ZipWriter::new(Cursor::new(Vec::new())), edited(&files.join(&b'@'), edits));
    for (name, file) in ["format", "shape", "data", "indices", "indptr", "row", "col"]
        .iter()
        .zip(bytes.split(|&byte| byte == b'@'))
    {
        let stored =
            zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(format!("{name}.npy"), stored).expect("memory takes any name");
        archive.write_all(file).expect("memory takes any bytes");
    }
    archive.finish().is_ok_and(|bytes| npz::matrix(bytes).is_ok())
}

/// The Extreme Classification Repository's format.
pub fn repository(edits: &[u8]) -> bool {
    let text = "3 10 6\n0,4 1:0.5 7:2e1\n5 3:1 3:-1 # note\r\n 2:0.25\n";
    Sample::new(Format::Xmc, text, edits).is_read_as(&[Table::Labels, Table::Scores])
}

/// Dense vectors in a NumPy array, stored either way, and in JSON Lines.
pub fn vectors(edits: &[u8]) -> bool {
    let array = |order: &str| {
        let header = format!("{{'descr': '<f4', 'fortran_order': {order}, 'shape': (2, 3), }}\n");
        let numbers = [1.0, 0.0, -0.5, 2.0, 1e-9, 3.0].map(f32::to_le_bytes).concat();
        [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), &numbers].concat()
    };
    let lines = "{\"item\":1,\"vector\":[1,-2.5e-3, 0]}\n{\"item\":\"b\",\"vector\":null}\n";
    let samples = [
        Sample::new(Format::Npy, array("False"), edits),
        Sample::new(Format::Npy, array("True"), edits),
        Sample::new(Format::Jsonl, lines, edits),
    ];
    samples.map(|sample| sample.is_read_as(&[Table::Features])) == [true; 3]
}
