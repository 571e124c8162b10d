//! Leads every pod's address and every name to the node, where one program can then answer for all pods.

use std::convert::Infallible;

use anyhow::Result;
use tokio::net::UdpSocket;

use super::{
    Cluster,
    daemons::{Daemons, run},
    network::{self, NODE_IP, POD_RANGE, ip},
};

const HEADER: usize = 12;
const TYPE_A: [u8; 2] = [0, 1];

pub(super) async fn start(cluster: &Cluster, daemons: &mut Daemons) -> Result<()> {
    run(&mut ip(&format!("route add local {POD_RANGE} dev lo"))).await?;
    network::use_cluster_dns(&cluster.state)?;
    daemons.spawn_task(resolve(UdpSocket::bind((NODE_IP, 53)).await?));
    Ok(())
}

async fn resolve(socket: UdpSocket) -> Result<Infallible> {
    let mut query = [0; 1500];
    loop {
        let (length, asker) = socket.recv_from(&mut query).await?;
        if let Some(answer) = answer(&query[..length]) {
            let _ = socket.send_to(&answer, asker).await;
        }
    }
}

/// One fixed answer needs no DNS library: the question, and the node's address if it asks for one.
fn answer(query: &[u8]) -> Option<Vec<u8>> {
    let name_end = HEADER + query.get(HEADER..)?.iter().position(|byte| *byte == 0)?;
    let question = query.get(HEADER..name_end + 5)?;
    let wants_address = query[name_end + 1..name_end + 3] == TYPE_A;
    let counts = [0, 1, 0, wants_address.into(), 0, 0, 0, 0];
    let mut answer = [&query[..2], &[0x85, 0x80], &counts, question].concat();
    if wants_address {
        // The name in the question, A, IN, 30 s to live, and four bytes.
        answer.extend([0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 30, 0, 4]);
        answer.extend(NODE_IP.octets());
    }
    Some(answer)
}
