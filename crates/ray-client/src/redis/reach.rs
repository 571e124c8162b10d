//! Which addresses a tenant may send us to.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// The metadata addresses of Alibaba, Azure and Oracle. The other clouds' are link-local.
const METADATA_V4: [Ipv4Addr; 3] = [
    Ipv4Addr::new(100, 100, 100, 200),
    Ipv4Addr::new(168, 63, 129, 16),
    Ipv4Addr::new(192, 0, 0, 192),
];

/// Which addresses may be dialled. It is checked on each resolved address, after redirects too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// None that is loopback, link-local, unspecified, multicast or a cloud's metadata service.
    Remote,
    /// Any address, for one that a person gave on the command line.
    Anywhere,
}

impl Reach {
    /// Whether the address may be dialled.
    pub fn allows(self, address: IpAddr) -> bool {
        self == Self::Anywhere
            || match address {
                IpAddr::V4(address) => is_remote_v4(address),
                IpAddr::V6(address) => is_remote_v6(address),
            }
    }
}

fn is_remote_v4(address: Ipv4Addr) -> bool {
    !(address.octets()[0] == 0
        || address.is_loopback()
        || address.is_link_local()
        || address.is_multicast()
        || address.is_broadcast()
        || METADATA_V4.contains(&address))
}

fn is_remote_v6(address: Ipv6Addr) -> bool {
    let embedded = |high, low| Ipv4Addr::from(u32::from(high) << 16 | u32::from(low));
    match address.segments() {
        // Compatible (which takes in `::` and `::1`), mapped, translated, NAT64 and 6to4.
        [0, 0, 0, 0, 0, 0 | 0xffff, high, low]
        | [0, 0, 0, 0, 0xffff, 0, high, low]
        | [0x64, 0xff9b, .., high, low]
        | [0x2002, high, low, ..] => is_remote_v4(embedded(high, low)),
        // The metadata services of AWS, Oracle and Google.
        [0xfd00, 0xec2 | 0xc1, 0, 0, 0, 0, ..] | [0xfd20, 0xce, 0, 0, 0, 0, ..] => false,
        _ => !address.is_unicast_link_local() && !address.is_multicast(),
    }
}
