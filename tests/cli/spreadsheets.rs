//! Workbooks in and out, and CSV that a spreadsheet will open.

use crate::kitchen::{QUICK, kitchen, learned, recipes};
use crate::sandbox::Sandbox;
use calamine::{Data, Reader, Xlsx};
use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook, Worksheet};

fn cells(sandbox: &Sandbox, name: &str, sheet: &str) -> Vec<Vec<Data>> {
    let mut workbook: Xlsx<_> = calamine::open_workbook(sandbox.path(name)).unwrap();
    workbook.worksheet_range(sheet).unwrap().rows().map(<[_]>::to_vec).collect()
}

/// Saves the recipes under a title, after a sheet of notes, once `edit` has seen them.
fn save_stock(sandbox: &Sandbox, edit: impl Fn(&mut Worksheet)) {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("Notes").unwrap().write_row(0, 0, ["Read", "me"]).unwrap();
    let sheet = workbook.add_worksheet().set_name("Stock").unwrap();
    sheet.write(0, 0, "Our stock").unwrap();
    sheet.write_row(1, 0, ["id", "text", "code", "sold", "added", "tags"]).unwrap();
    let date = Format::new().set_num_format("d/m/yy");
    for (row, recipe) in (2..).zip(recipes()) {
        sheet.write(row, 0, recipe.id as f64).unwrap();
        sheet.write_row(row, 1, [recipe.body.as_str(), "007"]).unwrap();
        sheet.write(row, 3, true).unwrap();
        sheet.write_with_format(row, 4, ExcelDateTime::from_ymd(2024, 2, 29).unwrap(), &date).unwrap();
        sheet.write(row, 5, recipe.known().join("\n")).unwrap();
    }
    edit(sheet);
    workbook.save(sandbox.path("stock.xlsx")).unwrap();
}

#[test]
fn a_workbook_comes_back_with_every_cell_in_its_type() {
    let sandbox = kitchen();
    save_stock(&sandbox, |_| ());
    assert_eq!(learned(&sandbox, "stock.xlsx"), learned(&sandbox, "shop.csv"));
    let summary = sandbox.json(&format!("tag stock.xlsx {QUICK} -o out"));
    assert!(summary["notes"][0].as_str().unwrap().contains("the sheet \"Stock\", and not \"Notes\""));
    let [given, tagged] = ["stock.xlsx", "out/tagged.xlsx"].map(|name| cells(&sandbox, name, "Stock"));
    assert_eq!(tagged.iter().map(|row| &row[..6]).collect::<Vec<_>>(), given);
    assert!(tagged[2][6].to_string().starts_with("bread\n"));
}

#[test]
fn formulas_give_their_results_and_errors_are_no_labels() {
    let sandbox = kitchen();
    save_stock(&sandbox, |sheet| {
        _ = sheet.write(2, 5, Formula::new("=LOWER(\"PIE\")").set_result("pie")).unwrap()
    });
    assert!(learned(&sandbox, "stock.xlsx").contains(&"pie 1".into()));
    save_stock(&sandbox, |sheet| _ = sheet.write(2, 5, Formula::new("=NA()").set_result("#N/A")).unwrap());
    sandbox.fails("tag stock.xlsx -o out", 1, &["line 3", "#N/A"]);
    sandbox.write("stock.xlsx", &sandbox.bytes("stock.xlsx")[..900]);
    sandbox.fails("tag stock.xlsx -o out", 1, &["stock.xlsx", "cut off"]);
}

#[test]
fn a_long_table_may_be_a_sheet_with_merged_items() {
    let sandbox = Sandbox::small();
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_column(1, 1, ["Item", "", "", "b", "c"]).unwrap();
    sheet.write_column(1, 2, ["Label", "x", "y", "y", "z"]).unwrap();
    sheet.merge_range(2, 1, 3, 1, "a", &Format::new()).unwrap();
    workbook.save(sandbox.path("labels.xlsx")).unwrap();
    let [sheet, text] = ["xlsx", "tsv"]
        .map(|format| sandbox.ok(&format!("propagate --labels labels.{format} --graph edges.tsv")));
    assert_eq!(sheet, text);
}

#[test]
fn names_stay_text_in_a_spreadsheet_and_read_back_the_same() {
    let sandbox = Sandbox::new();
    sandbox.write("labels.tsv", "item\tlabel\na\t=1+1\n");
    sandbox.write("edges.tsv", "query\titem\nq\ta\nq\t007\nq\t@x\nq\t-5\n");
    let call = "propagate --labels labels.tsv --graph edges.tsv";
    for format in ["tsv", "csv", "xlsx"] {
        sandbox.ok(&format!("{call} -o out.{format}"));
        assert_eq!(
            sandbox.json(&format!("evaluate --labels out.tsv --predictions out.{format}"))["micro_f1"],
            1.0
        );
    }
    assert_eq!(
        sandbox.read("out.csv"),
        "item,label,score\n007,\" =1+1\",1.0\n\" @x\",\" =1+1\",1.0\n-5,\" =1+1\",1.0\n"
    );
    let first = [Data::String("007".into()), Data::String("=1+1".into()), Data::Float(1.0)];
    assert_eq!(cells(&sandbox, "out.xlsx", "Sheet1")[1], first);
}
