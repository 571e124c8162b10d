use k8s_openapi::api::core::v1::ConfigMap;

use super::*;

/// A field of under 128 bytes.
fn field(tag: u8, content: impl AsRef<[u8]>) -> Vec<u8> {
    let content = content.as_ref();
    [&[tag << 3 | 2, content.len().try_into().unwrap()], content].concat()
}

fn frame(kind: &str, object: impl AsRef<[u8]>) -> Vec<u8> {
    let envelope = [b"k8s\0".to_vec(), field(2, object)].concat();
    let event = [field(1, kind), field(2, field(1, envelope))].concat();
    [u32::try_from(event.len()).unwrap().to_be_bytes().to_vec(), event].concat()
}

/// Here an object's protobuf is its UID.
fn read(bytes: Bytes) -> Option<ConfigMap> {
    let uid = Some(String::from_utf8(bytes.into()).ok()?);
    Some(ConfigMap {
        metadata: ObjectMeta { uid, ..ObjectMeta::default() },
        ..ConfigMap::default()
    })
}

async fn events(media_type: &str, body: Vec<u8>) -> Vec<String> {
    let response = http::Response::builder().header(CONTENT_TYPE, media_type).body(body.into());
    let encoding = Encoding::Protobuf(read);
    let (mut feed, mut told) = (Feed::new(response.unwrap(), &encoding, ""), Vec::new());
    loop {
        told.push(match feed.next().await {
            Ok(Some(Event::Stored(object))) => format!("stored {}", object.uid()),
            Ok(Some(Event::Deleted(object))) => format!("deleted {}", object.uid()),
            Ok(Some(Event::Bookmark(version))) => format!("at {version}"),
            Ok(None) => return told,
            Err(error) => return [told, vec![format!("{:?}: {error}", error.code())]].concat(),
        });
    }
}

#[tokio::test]
async fn frames_are_read_up_to_an_error() {
    let expired = [field(3, "too old"), vec![6 << 3, 0x9a, 0x03]].concat();
    let frames = [
        frame("ADDED", "a"),
        frame("BOOKMARK", field(1, field(6, "7"))),
        frame("DELETED", "a"),
        frame("ERROR", expired),
    ];
    let told = events(protobuf::MEDIA_TYPE, frames.concat()).await;
    assert_eq!(told, ["stored a", "at 7", "deleted a", "Some(410): too old"]);
}

#[tokio::test]
async fn a_frame_that_is_cut_off_gives_no_event() {
    let whole = frame("MODIFIED", "a");
    assert_eq!(events(protobuf::MEDIA_TYPE, whole.clone()).await, ["stored a"]);
    for length in 1..whole.len() {
        let told = events(protobuf::MEDIA_TYPE, whole[..length].to_vec()).await;
        assert!(told.iter().all(|it| it.starts_with("None: cannot reach")), "{told:?}");
    }
}

#[tokio::test]
async fn a_server_that_has_no_protobuf_is_read_as_json() {
    let line = r#"{"type":"DELETED","object":{"metadata":{"uid":"a"}}}"#;
    assert_eq!(events("application/json", line.into()).await, ["deleted a"]);
}
