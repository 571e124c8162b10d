//! The operator's version, and its own use of memory and CPU.

use std::fmt;
use std::fs::read_to_string;

use prometheus_client::encoding::DescriptorEncoder;
use prometheus_client::metrics::MetricType;

/// Linux counts CPU time in hundredths of a second.
const TICKS_PER_SECOND: f64 = 100.0;

pub(super) fn encode(encoder: &mut DescriptorEncoder) -> fmt::Result {
    let mut build = encoder.encode_descriptor(
        "rayward_build_info",
        "The operator's version.",
        None,
        MetricType::Gauge,
    )?;
    build.encode_family(&[("version", crate::VERSION)])?.encode_gauge(&1_i64)?;
    if let Some(bytes) = resident_bytes() {
        let (name, help) = ("process_resident_memory_bytes", "The operator's resident memory.");
        encoder.encode_descriptor(name, help, None, MetricType::Gauge)?.encode_gauge(&bytes)?;
    }
    if let Some(seconds) = cpu_seconds() {
        let (name, help) = ("process_cpu_seconds", "The CPU time that the operator has used.");
        let mut counter = encoder.encode_descriptor(name, help, None, MetricType::Counter)?;
        counter
            .encode_counter::<prometheus_client::encoding::NoLabelSet, _, f64>(&seconds, None)?;
    }
    Ok(())
}

fn resident_bytes() -> Option<i64> {
    let status = read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.split_whitespace().next()?.parse::<i64>().ok()? * 1024)
}

fn cpu_seconds() -> Option<f64> {
    let stat = read_to_string("/proc/self/stat").ok()?;
    // User and system time are the 12th and 13th fields after the program's name.
    let ticks = stat.rsplit_once(") ")?.1.split(' ').skip(11).take(2).map(str::parse::<f64>);
    Some(ticks.sum::<Result<f64, _>>().ok()? / TICKS_PER_SECOND)
}
