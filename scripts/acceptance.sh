#!/usr/bin/env bash
# Installs Rayward in namespaces of its own, tries what it promises, and removes it all again.
set -euo pipefail

usage() {
  cat >&2 <<'END'
Usage: acceptance.sh [OPTION...]

Tests Rayward on the cluster that kubectl is pointed at. It needs kubectl, helm, an administrator's
rights, and 3 CPUs and 8 GiB of memory to spare. It exits with 1 if a step fails, and with 2 if it cannot run.

  --chart PATH         The chart (default: the one beside this script, or in its checkout)
  --image NAME:TAG     Rayward's image (default: the chart's)
  --ray-image IMAGE    Ray 2.61 or later with Serve, which runs as user 1000 (default: rayproject/ray:2.61.0)
  --redis-image IMAGE  Redis (default: redis:8)
  --only STEPS         Some of these, with commas between: job service cluster eviction upgrade cleanup oom
  --timeout SECONDS    The longest wait for any one thing (default: 900)
  --yes                Do not ask
END
  exit 2
}
refuse() { echo "error: $*" >&2 && exit 2; }

here=$(cd "$(dirname "$0")" && pwd)
chart=$(compgen -G "$here/rayward-*.tgz" || echo "$here/../deploy/helm/rayward")
image='' ray_image=rayproject/ray:2.61.0 redis_image=redis:8 timeout=900 is_confirmed=false
all_steps=(job service cluster eviction upgrade cleanup oom)
steps=("${all_steps[@]}")
while (($# > 0)); do
  [[ $1 == --yes ]] && is_confirmed=true && shift && continue
  (($# >= 2)) || usage
  case $1 in
    --chart) chart=$2 ;;
    --image) image=$2 ;;
    --ray-image) ray_image=$2 ;;
    --redis-image) redis_image=$2 ;;
    --only) IFS=, read -ra steps <<<"$2" ;;
    --timeout) timeout=$2 ;;
    *) usage ;;
  esac
  shift 2
done
[[ $timeout =~ ^[1-9][0-9]*$ ]] || refuse "--timeout takes a number of seconds"
[[ -z $image || ${image##*/} == *:* ]] || refuse "--image takes a name and a tag, such as registry.example/rayward:0.1.0"
[[ $image$ray_image$redis_image =~ ^[A-Za-z0-9._:/@-]+$ ]] || refuse "an image's name has a character that none may have"
for step in "${steps[@]}"; do
  [[ " ${all_steps[*]} " == *" $step "* ]] || refuse "there is no step $step; the steps are ${all_steps[*]}"
done
[[ -e $chart ]] || refuse "there is no chart at $chart; pass --chart"
for program in kubectl helm; do command -v "$program" >/dev/null || refuse "$program is not on the PATH; install it"; done

# Every command names the context, so that a switch in another terminal cannot redirect it.
context=$(kubectl config current-context) || refuse "kubectl is pointed at no cluster; set KUBECONFIG"
home=rayward-acceptance-$RANDOM$RANDOM
team=$home-team
k() { kubectl --context "$context" --namespace "$team" "$@"; }
h() { helm --kube-context "$context" --namespace "$home" "$@"; }

refuse_another_operator() {
  local found renewals
  found=$(k get deployments -A -o 'jsonpath={range .items[*]}{.metadata.namespace}/{.metadata.name} {..image}{"\n"}{end}') ||
    refuse "cannot list the cluster's Deployments"
  found=$(grep -E -m1 ' (.*/)?(kuberay/operator|kuberay-operator|rayward)[:@]' <<<"$found" || true)
  [[ -z $found ]] || refuse "this cluster already has a Ray operator, ${found%% *}; use another cluster"
  leases() { k get leases -A --field-selector metadata.name=ray-operator-leader -o 'jsonpath={..renewTime}'; }
  renewals=$(leases)
  if [[ -n $renewals ]]; then
    sleep 10
    [[ $(leases) == "$renewals" ]] || refuse "a Ray operator holds the Lease ray-operator-leader in this cluster; use another cluster"
  fi
}

confirm() {
  local answer
  cat >&2 <<END
In the cluster of the context $context, this will:
  - create the namespaces $home and $team, under Pod Security "restricted"
  - install Rayward in the first, with the chart's ClusterRoles, serving only the second$($owns_crds && printf "\n  - install Ray's CRDs")
  - run these steps there: ${steps[*]}
  - remove all of that again
END
  $is_confirmed && return
  read -rp "Go on? [y/N] " answer || true
  [[ $answer =~ ^[Yy] ]] || refuse "nothing was changed; pass --yes to go on without asking"
}

clean_up() {
  local status=$?
  set +e
  if ((status != 0)); then
    echo "FAILED: $step" && status=1
    k get rayclusters,rayjobs,rayservices,pods
    k get events --field-selector type=Warning
    k logs --namespace "$home" deployment/acceptance --tail=30
  fi
  h uninstall acceptance --no-hooks --ignore-not-found >/dev/null
  kubectl --context "$context" delete namespace "$team" "$home" --ignore-not-found --timeout="${timeout}s" || status=1
  # Deleting a CRD deletes its objects, so the CRDs stay if someone has made one meanwhile.
  if $owns_crds && others=$(k get rayclusters,rayjobs,rayservices,raycronjobs -A -o name) && [[ -z $others ]]; then
    kubectl --context "$context" delete crd ray{clusters,jobs,services,cronjobs}.ray.io >/dev/null
  fi
  ((status == 0)) && echo "All steps passed."
  exit "$status"
}

await() { # WHAT COMMAND...
  local end=$((SECONDS + timeout))
  until "${@:2}" &>/dev/null; do
    ((SECONDS < end)) || { echo "Gave up waiting for $1." >&2 && return 1; }
    sleep 1
  done
}
prints() { # PATTERN COMMAND...
  local output
  output=$("${@:2}") && [[ $output =~ $1 ]] && return
  echo "Expected $1 from \`${*:2}\`, which printed: $output" >&2 && return 1
}
is() { k wait --for="condition=$1" "$2" --timeout="${timeout}s" >/dev/null; }
pods() { k get pods -l "$1" -o "jsonpath={.items[*].metadata.${2:-name}}"; }
remove() { k delete "$1" --wait=false >/dev/null && await "the pods of $1 to go" prints '^$' pods "${2:-ray.io/cluster}"; }

restricted='{"runAsNonRoot": true, "runAsUser": 1000, "allowPrivilegeEscalation": false,
  "capabilities": {"drop": ["ALL"]}, "seccompProfile": {"type": "RuntimeDefault"}}'
task="import ray; print('answer', ray.get(ray.remote(lambda: 6 * 7).remote()))"

ray_template() { # MEMORY [MORE_OF_THE_CONTAINER]
  cat <<END
{"spec": {"volumes": [{"name": "app", "configMap": {"name": "app"}}], "containers": [{
  "name": "ray", "image": "$ray_image", "securityContext": $restricted, ${2:-}
  "env": [{"name": "PYTHONPATH", "value": "/opt/app"}], "volumeMounts": [{"name": "app", "mountPath": "/opt/app"}],
  "resources": {"requests": {"cpu": "100m", "memory": "200Mi"}, "limits": {"cpu": "1", "memory": "$1"}}}]}}
END
}

cluster_spec() { # [MORE_OF_THE_SPEC]
  cat <<END
{${1:-} "rayVersion": "2.61.0",
  "headGroupSpec": {"rayStartParams": {"num-cpus": "0"}, "template": $(ray_template 4Gi)},
  "workerGroupSpecs": [{"groupName": "cpu", "replicas": 1, "template": $(ray_template 2Gi)}]}
END
}

create() { # KIND NAME SPEC
  k create -f - <<<"{\"apiVersion\": \"ray.io/v1\", \"kind\": \"$1\", \"metadata\": {\"name\": \"$2\"}, \"spec\": $3}" >/dev/null
}

step_install() {
  local namespace flags=(--set "watchNamespace={$team},fullnameOverride=acceptance")
  for namespace in "$home" "$team"; do
    k create namespace "$namespace" >/dev/null
    k label namespace "$namespace" pod-security.kubernetes.io/enforce=restricted >/dev/null
  done
  [[ -z $image ]] || flags+=(--set-string "image.repository=${image%:*},image.tag=${image##*:}")
  $owns_crds || flags+=(--skip-crds)
  h install acceptance "$chart" "${flags[@]}" --wait --timeout "${timeout}s" >/dev/null
  k create configmap app >/dev/null --from-literal=greeter.py="from ray import serve
app = serve.deployment(lambda: 'hello').bind()"
}

step_job() {
  create RayJob job "{\"entrypoint\": \"python -c \\\"$task\\\"\", \"rayClusterSpec\": $(cluster_spec)}"
  await "the job to end" prints 'Complete|Failed' k get rayjob/job -o 'jsonpath={.status.jobDeploymentStatus}'
  prints '^SUCCEEDED$' k get rayjob/job -o 'jsonpath={.status.jobStatus}'
  prints 'answer 42' k logs job/job
  remove rayjob/job ray.io/originated-from-crd=RayJob
  await "the job's cluster to go" prints '^$' pods 'ray.io/cluster,ray.io/cluster!=durable'
}

step_service() {
  local config="applications: [{name: greeter, import_path: 'greeter:app'}]" head
  create RayService greeter "{\"serveConfigV2\": \"$config\", \"rayClusterConfig\": $(cluster_spec)}"
  is Ready rayservice/greeter
  head=$(pods 'ray.io/node-type=head,ray.io/cluster!=durable')
  await "an answer" prints hello k exec "$head" -c ray -- wget -qO- -T 5 --tries 1 http://greeter-serve-svc:8000
  remove rayservice/greeter 'ray.io/cluster,ray.io/cluster!=durable'
}

# Starts Redis and a fault-tolerant cluster, unless an earlier step has.
ensure_cluster() {
  if ! k get pod/redis &>/dev/null; then
    k run redis --image="$redis_image" --expose --port=6379 --override-type=strategic \
      --overrides="{\"spec\": {\"containers\": [{\"name\": \"redis\", \"securityContext\": $restricted}]}}" \
      -- redis-server --save '' --requirepass "$home" >/dev/null
    await Redis prints '^[0-9]' count_keys
  fi
  k get raycluster/durable &>/dev/null || create RayCluster durable "$(cluster_spec \
    "\"gcsFaultToleranceOptions\": {\"redisAddress\": \"redis:6379\", \"redisPassword\": {\"value\": \"$home\"}},")"
  is Ready raycluster/durable
}
count_keys() { k exec redis -- redis-cli --no-auth-warning -a "$home" --raw dbsize; }
runs_a_task() { prints 'answer 42' k exec "$(pods ray.io/cluster=durable,ray.io/node-type=head)" -c ray -- python -c "$task" 2>/dev/null; }

step_cluster() {
  ensure_cluster
  runs_a_task
}

step_eviction() {
  local worker
  ensure_cluster
  worker=$(pods ray.io/cluster=durable,ray.io/node-type=worker)
  k create --raw "/api/v1/namespaces/$team/pods/$worker/eviction" -f - >/dev/null \
    <<<"{\"apiVersion\": \"policy/v1\", \"kind\": \"Eviction\", \"metadata\": {\"name\": \"$worker\"}}"
  await "the evicted worker to go" prints '^$' k get pod "$worker" --ignore-not-found
  await "its successor" k wait --for=condition=Ready pod -l ray.io/cluster=durable,ray.io/node-type=worker
  runs_a_task
}

step_upgrade() {
  local before old_leader
  ensure_cluster
  leader() { k get lease/ray-operator-leader --namespace "$home" -o 'jsonpath={.spec.holderIdentity}'; }
  has_new_leader() { [[ $(leader) != "$old_leader" && -n $(leader) ]]; }
  before=$(pods ray.io/cluster=durable uid) old_leader=$(leader)
  h upgrade acceptance "$chart" --reuse-values --set-string annotations.upgraded=true --wait --timeout "${timeout}s" >/dev/null
  await "the new operator to lead" has_new_leader
  # An edit shows that the new operator has looked at the cluster.
  k annotate raycluster/durable rayward.dev/max-age=365d >/dev/null
  await "the new operator to act" prints Expiring k get raycluster/durable -o 'jsonpath={.status.conditions[*].type}'
  prints "^$before$" pods ray.io/cluster=durable uid
}

step_cleanup() {
  ensure_cluster
  is RedisCleanup raycluster/durable
  k scale deployment/acceptance --namespace "$home" --replicas=0 >/dev/null
  k delete pods --all --namespace "$home" --grace-period=1 >/dev/null
  remove raycluster/durable ray.io/cluster=durable
  prints '^$' k get raycluster/durable --ignore-not-found
  prints '^[1-9]' count_keys
  k scale deployment/acceptance --namespace "$home" --replicas=1 >/dev/null
  await "Redis to be empty" prints '^0$' count_keys
}

step_oom() {
  local command="\"command\": [\"python -c 'bytes(1).ljust(2**31)'; exit\"],"
  create RayCluster hungry "{\"headGroupSpec\": {\"template\": $(ray_template 200Mi "$command")}}"
  await "the cause" prints OOMKilled k get raycluster/hungry -o 'jsonpath={.status.conditions[?(@.type=="PodProblem")]}'
  remove raycluster/hungry ray.io/cluster=hungry
}

step_uninstall() {
  h uninstall acceptance --wait --timeout "${timeout}s" >/dev/null
  await "the operator's pods to go" prints '^$' k get pods --namespace "$home" --field-selector=status.phase=Running -o name
}

inspect() {
  refuse_another_operator
  crds=$(k get crd ray{clusters,jobs,services,cronjobs}.ray.io --ignore-not-found -o name) || refuse "cannot read the cluster's CRDs"
  [[ -z $crds ]] && owns_crds=true || owns_crds=false
}

inspect
confirm
# The question may have stood for a long time.
$is_confirmed || inspect
trap clean_up EXIT
trap 'exit 1' INT TERM
for step in install "${steps[@]}" uninstall; do
  began=$SECONDS
  "step_$step"
  echo "ok: $step ($((SECONDS - began)) s)"
done
