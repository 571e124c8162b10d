# A GCS speaks first, unless it waits for TLS. A mesh's proxy may wait too, so Ray is asked about a silent one.
connect() {
  exec 3<>"/dev/tcp/$gcs_host/$gcs_port" || return
  read -rn1 -t0.5 -u3
  echo $?
}
check() {
  local result=1
  read -rt5 result < <(connect) || { kill $! 2>/dev/null; return 1; }
  ((result == 0)) || { ((result > 128)) && ray health-check --address "$gcs_host:$gcs_port"; }
}
until if ((SECONDS < 120)); then check 2>/dev/null; else check; fi; do
  echo "Waiting for the GCS at $gcs_host:$gcs_port ($SECONDS s so far)."
  if ((SECONDS < 20)); then sleep 0.5; elif ((SECONDS < 120)); then sleep 2; else sleep 5; fi & wait $!
done
echo 'The GCS is ready.'
