//! The few words by which a text is shown.

/// The first line of `text`, or the whole words of it that fit in so many `bytes` and an ellipsis.
pub fn title(text: &str, bytes: usize) -> String {
    let text = text.trim_start();
    let opening = &text[..text.floor_char_boundary(bytes + 1)];
    let line = opening.lines().next().unwrap_or("");
    let is_whole = line.len() < opening.len() || opening.len() == text.len();
    let kept = match line.rfind(' ') {
        _ if is_whole => line,
        Some(space) if space > bytes / 2 => &line[..space],
        _ => line,
    };
    let mut title = kept.trim_end().replace(char::is_control, " ");
    if !is_whole {
        title.truncate(title.trim_end_matches([' ', ',', '.', ';', ':']).len());
        title.push('…');
    }
    title
}

#[cfg(test)]
mod tests {
    fn title(text: &str) -> String {
        super::title(text, 64)
    }

    #[test]
    fn a_title_is_the_first_line_and_ends_with_a_whole_word() {
        assert_eq!(title(" Emma\r\nA novel"), "Emma");
        assert_eq!(title("Tab\tstop"), "Tab stop");
        assert_eq!(title(&"abcdefghi ".repeat(20)), "abcdefghi ".repeat(5) + "abcdefghi…");
        assert_eq!(title(&"abcdefgh, ".repeat(20)), "abcdefgh, ".repeat(5) + "abcdefgh…");
        assert_eq!(title(&"語".repeat(100)), "語".repeat(21) + "…");
    }
}
