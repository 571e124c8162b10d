//! Redis's addresses and replies.

use ray_client::redis::resp::{Command, Reader, Reply};
use rayward_plan::redis::Address;
use tokio::io::BufReader;

use super::block_on;

pub(crate) const ADDRESSES: &[&str] = &[
    "redis:6379",
    "rediss://ray:p@ss@Redis.ml.svc.:1/,b:2",
    "redis://[fd00::1]:7",
    "[::ffff:10.0.0.1]",
    "10.0.0.1",
];
pub(crate) const REPLIES: &[&str] = &[
    "+OK\r\n",
    "-MOVED 1 10.0.0.1:7\r\n",
    "*2\r\n$2\r\n17\r\n*2\r\n$9\r\nRAYa@NODE\r\n$-1\r\n",
    "*1\r\n*3\r\n:0\r\n:16383\r\n*2\r\n$0\r\n\r\n:6379\r\n*0\r\n",
];

pub(crate) fn address(input: &[u8]) -> bool {
    let Ok((address, _)) = Address::parse(&String::from_utf8_lossy(input)) else { return false };
    let (again, login) = Address::parse(&address.to_string()).unwrap();
    assert_eq!((again.is_loopback(), again), (address.is_loopback(), address));
    assert!(login.username.is_none() && login.password.is_none());
    true
}

pub(crate) fn reply(input: &[u8]) -> bool {
    let read = |wire: &[u8], at_a_time| {
        block_on(async {
            Reader::new(&mut BufReader::with_capacity(at_a_time, wire)).reply().await
        })
    };
    let words = [b"UNLINK", input].map(|word| Reply::Text(word.to_vec()));
    assert_eq!(read(&Command::new("UNLINK", &[input]).encoded, 64), Ok(Reply::List(words.into())));
    let whole = read(input, 4096);
    assert_eq!(whole, read(input, 1));
    whole.is_ok()
}
