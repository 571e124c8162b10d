//! SPDY's header blocks. Those of one direction form a single zlib stream, which starts from a fixed dictionary.

use std::{collections::HashMap, mem};

use anyhow::{Context, Result, ensure};
use miniz_oxide::{
    DataFormat, MZFlush,
    inflate::stream::{InflateState, inflate},
};

/// The dictionary of the SPDY/3 specification: these words, each after its length, and then the text below.
const WORDS: &str = "\
    options,head,post,put,delete,trace,accept,accept-charset,accept-encoding,accept-language,accept-ranges,age,all\
    ow,authorization,cache-control,connection,content-base,content-encoding,content-language,content-length,conten\
    t-location,content-md5,content-range,content-type,date,etag,expect,expires,from,host,if-match,if-modified-sinc\
    e,if-none-match,if-range,if-unmodified-since,last-modified,location,max-forwards,pragma,proxy-authenticate,pro\
    xy-authorization,range,referer,retry-after,server,te,trailer,transfer-encoding,upgrade,user-agent,vary,via,war\
    ning,www-authenticate,method,get,status,200 OK,version,HTTP/1.1,url,public,set-cookie,keep-alive,origin";
const TEXT: &str = "\
    100101201202205206300302303304305306307402405406407408409410411412413414415416417502504505203 Non-Authoritativ\
    e Information204 No Content301 Moved Permanently400 Bad Request401 Unauthorized403 Forbidden404 Not Found500 I\
    nternal Server Error501 Not Implemented503 Service UnavailableJan Feb Mar Apr May Jun Jul Aug Sept Oct Nov De\
    c 00:00:00 Mon, Tue, Wed, Thu, Fri, Sat, Sun, GMTchunked,text/html,image/png,image/jpg,image/gif,application/x\
    ml,application/xhtml+xml,text/plain,text/javascript,publicprivatemax-age=gzip,deflate,sdchcharset=utf-8charset\
    =iso-8859-1,utf-,*,enq=0.";

/// zlib's header, with the dictionary's checksum.
const THEIR_PREAMBLE: usize = 6;
/// zlib's header, with no dictionary.
const OUR_PREAMBLE: &[u8] = &[0x78, 0x01];

pub(super) struct Codec {
    inflater: Box<InflateState>,
    to_skip: usize,
    to_send: &'static [u8],
}

impl Codec {
    pub(super) fn new() -> Result<Self> {
        let inflater = InflateState::new_boxed(DataFormat::Raw);
        let mut codec = Self { inflater, to_skip: THEIR_PREAMBLE, to_send: OUR_PREAMBLE };
        // The inflater takes no dictionary, but having just inflated it comes to the same.
        codec.inflate(&uncompressed(&dictionary()))?;
        Ok(codec)
    }

    pub(super) fn decode(&mut self, block: &[u8]) -> Result<HashMap<String, String>> {
        let block = block.get(mem::take(&mut self.to_skip)..).unwrap_or_default();
        pairs(&self.inflate(block)?).context("a header block is cut short")
    }

    /// A block with no headers. The empty part at its end makes the client's inflater hand it over.
    pub(super) fn encode_none(&mut self) -> Vec<u8> {
        [mem::take(&mut self.to_send), &uncompressed(&[0; 4]), &uncompressed(&[])].concat()
    }

    fn inflate(&mut self, mut input: &[u8]) -> Result<Vec<u8>> {
        let (mut output, mut filled) = (vec![0; 4096], 0);
        loop {
            let step = inflate(&mut self.inflater, input, &mut output[filled..], MZFlush::None);
            (input, filled) = (&input[step.bytes_consumed..], filled + step.bytes_written);
            if step.bytes_consumed + step.bytes_written == 0 {
                ensure!(input.is_empty(), "a header block is corrupt, or over 4 KiB");
                output.truncate(filled);
                return Ok(output);
            }
        }
    }
}

fn dictionary() -> Vec<u8> {
    let words = WORDS.split(',').flat_map(|word| {
        let [.., length] = word.len().to_be_bytes();
        [0, 0, 0, length].into_iter().chain(word.bytes())
    });
    words.chain(TEXT.bytes()).collect()
}

/// A stored block of DEFLATE.
fn uncompressed(data: &[u8]) -> Vec<u8> {
    let [low, high, ..] = data.len().to_le_bytes();
    [&[0, low, high, !low, !high], data].concat()
}

fn pairs(block: &[u8]) -> Option<HashMap<String, String>> {
    let (count, mut rest) = block.split_first_chunk()?;
    let mut text = || {
        let (length, after) = rest.split_first_chunk()?;
        let (text, after) = after.split_at_checked(u32::from_be_bytes(*length).try_into().ok()?)?;
        rest = after;
        Some(String::from_utf8_lossy(text).into_owned())
    };
    (0..u32::from_be_bytes(*count)).map(|_| Some((text()?, text()?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dictionary_has_the_checksum_that_clients_send() {
        let (low, high) = dictionary().into_iter().fold((1, 0), |(low, high), byte| {
            let low = (low + u32::from(byte)) % 65521;
            (low, (high + low) % 65521)
        });
        assert_eq!(high << 16 | low, 0xe3c6_a7c2);
    }
}
