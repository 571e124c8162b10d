# Process 1 ignores a SIGTERM that it does not handle.
trap 'exit 143' TERM
# A GCS speaks first, or waits for TLS. A proxy with no GCS behind it hangs up.
check() { exec 3<>"/dev/tcp/$gcs_host/$gcs_port" && { read -rn1 -t0.5 -u3 || (($? > 128)); } && echo; }
until read -rt5 < <(if ((SECONDS < 120)); then check 2>/dev/null; else check; fi); do
  kill $! 2>/dev/null
  echo "Waiting for the GCS at $gcs_host:$gcs_port ($SECONDS s so far)."
  if ((SECONDS < 20)); then sleep 0.5; elif ((SECONDS < 120)); then sleep 2; else sleep 5; fi & wait $!
done
echo 'The GCS is ready.'
