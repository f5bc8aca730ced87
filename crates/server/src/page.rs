//! The files of the page to try a model.

use axum::Router;
use axum::http::header;
use axum::routing::get;

const POLICY: &str =
    "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:";
const HTML: &str = "text/html; charset=utf-8";
const STYLE: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

struct File {
    path: &'static str,
    media_type: &'static str,
    content: &'static str,
}

macro_rules! file_of_page {
    ($name:literal, $media_type:expr) => {
        File {
            path: concat!("/page/", $name),
            media_type: $media_type,
            content: include_str!(concat!("../page/", $name)),
        }
    };
}

const FILES: [File; 10] = [
    File { path: "/", media_type: HTML, content: include_str!("../page/index.html") },
    File { path: "/page/base.css", media_type: STYLE, content: labelprune_report::BASE_STYLE },
    file_of_page!("page.css", STYLE),
    file_of_page!("api.js", SCRIPT),
    file_of_page!("cut.js", SCRIPT),
    file_of_page!("elements.js", SCRIPT),
    file_of_page!("finder.js", SCRIPT),
    file_of_page!("inputs.js", SCRIPT),
    file_of_page!("main.js", SCRIPT),
    file_of_page!("results.js", SCRIPT),
];

/// A route for each file.
pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let mut router = Router::new();
    for File { path, media_type, content } in FILES {
        // A cached script must not outlive the API that it was written for.
        let headers = [
            (header::CONTENT_TYPE, media_type),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::CACHE_CONTROL, "no-cache"),
        ];
        router = router.route(path, get(async move || (headers, content)));
    }
    router
}
