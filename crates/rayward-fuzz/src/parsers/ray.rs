//! What Ray's dashboard answers, and the Serve config that it is sent.

use http::{Request, StatusCode};
use ray_client::{Answer, Dashboard, Sending, Transport};
use rayward_api::RayService;
use rayward_plan::service::{Deployer, DesiredServe, PollRequest, ServeState};

use super::block_on;

pub(crate) const ANSWERS: &[&str] = &[
    r#"{"status": "FAILED", "message": "é\ud83d\ude00", "start_time": 1767225600000, "end_time": null}"#,
    r#"{"session_name": "session_1", "logs": "a\nb"}"#,
    r#"{"target_capacity": 50.0, "http_options": {"port": 8000}, "applications": {"": {"status": "RUNNING", "message": "",
        "deployed_app_config": {"name": "a", "import_path": "a:b"}, "deployments": {"d": {"status": "HEALTHY", "message": "m"}}}}}"#,
];
pub(crate) const CONFIGS: &[&str] = &[
    "applications:\n- name: a\n  import_path: a:b\n  args: {fast: yes, n: 010, x: 1.5e3}\n",
    "\u{feff}---\r\nbase: &b {import_path: 'a:b'}\r\napplications:\r\n  - <<: *b # why\r\n  - {<<: *b, name: c, route_prefix: ~}\r\n",
    "target_capacity: 50\napplications:\n- import_path: !!str a\n  text: |\n    é\n  more: >-\n    \"x\"\n",
    r#"{"applications": [{"import_path": "a:b", "deployments": [{"name": "\u00e9"}]}]}"#,
];

struct Parrot(StatusCode, Vec<u8>);

impl Transport for Parrot {
    fn send(&self, _: Request<Vec<u8>>) -> Sending<'_> {
        Box::pin(async { Ok(Answer { code: self.0, body: self.1.clone() }) })
    }
}

pub(crate) fn answer(input: &[u8]) -> bool {
    let dashboard = |code| Dashboard::over(Box::new(Parrot(code, input.to_vec())), None);
    let (willing, refusing) = (dashboard(StatusCode::OK), dashboard(StatusCode::BAD_REQUEST));
    let (is_known, state) = block_on(async {
        assert!(refusing.job("a").await.unwrap_err().to_string().chars().count() < 8000);
        let answers = [
            willing.job("a").await.is_ok(),
            willing.job_logs("a").await.is_ok(),
            willing.session().await.is_ok(),
        ];
        (answers.contains(&true), willing.serve_state::<ServeState>().await)
    });
    let Ok(state) = state else { return is_known };
    assert!(state.applications().keys().all(|name| !name.is_empty()));
    let summary = state.clone().summary();
    assert!(summary.change_event(&summary, "a").is_none());
    // What Ray is found running is sent back with a new capacity, and then left alone.
    let (mut deployer, desired) =
        (Deployer::default(), poll(DesiredServe { capacity: Some(7), ..DesiredServe::default() }));
    if let Some(config) = deployer.next(&desired, &state) {
        deployer.accepted(config);
    }
    assert!(deployer.next(&desired, &state).is_none());
    true
}

pub(crate) fn serve_config(input: &[u8]) -> bool {
    let mut spec = RayService::default().spec;
    spec.serve_config_v2 = Some(String::from_utf8_lossy(input).into_owned());
    let Ok(Some(config)) = spec.serve_config() else { return false };
    let names = config.applications().collect::<Vec<_>>();
    assert!(names.iter().enumerate().all(|(place, name)| !names[..place].contains(name)));
    let desired = DesiredServe { config: Some(config.clone()), ..DesiredServe::default() };
    let sent = Deployer::default().next(&poll(desired), &ServeState::default()).unwrap();
    assert_eq!(sent.to_json(), config.json().to_string());
    true
}

fn poll(desired: DesiredServe) -> PollRequest {
    PollRequest { cluster: String::new(), dashboard: None, desired, fallback: None, head: None }
}
