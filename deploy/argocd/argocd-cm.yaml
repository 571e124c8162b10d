# Teaches Argo CD the health of Ray's four kinds, and to leave autoscaled replicas alone:
#   kubectl patch configmap argocd-cm -n argocd --patch-file deploy/argocd/argocd-cm.yaml
# It is a patch. Applied as it is, it would replace your other settings.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  # The Ready condition's reason is the phase, which KubeRay's CRD would drop from the status.
  resource.customizations.health.ray.io_RayCluster: |
    local status = obj.status or {}
    local healths = {
      Running = "Healthy",
      Suspended = "Suspended",
      Provisioning = "Progressing",
      Updating = "Progressing",
      Suspending = "Progressing",
      Terminating = "Progressing",
    }
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do conditions[condition.type] = condition end
    local ready = conditions.Ready
    if ready == nil or status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for the operator"}
    end
    if conditions.ReplicaFailure then
      return {status = "Degraded", message = conditions.ReplicaFailure.message}
    end
    if (conditions.WorkersUpToDate or {}).reason == "RollingUpdateStalled" then
      return {status = "Degraded", message = conditions.WorkersUpToDate.message}
    end
    -- Workers that are still to come, as in every scale-up, are no failure.
    local head = conditions.HeadPodReady or {}
    if ready.reason == "Degraded" and head.status == "True"
        and (status.readyWorkerReplicas or 0) < (status.desiredWorkerReplicas or 0) then
      return {status = "Progressing", message = ready.message}
    end
    return {status = healths[ready.reason] or "Degraded", message = ready.message}

  # As for a Kubernetes Job, only success is healthy, so a later sync wave waits for it.
  resource.customizations.health.ray.io_RayJob: |
    local status = obj.status or {}
    local state = status.jobDeploymentStatus
    if state == nil or (status.observedGeneration or obj.metadata.generation) ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for the operator"}
    end
    local message = status.message or state
    if state == "Complete" then
      return {status = status.jobStatus == "STOPPED" and "Degraded" or "Healthy", message = message}
    end
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "InvalidSpec" or condition.type == "ChildFailure" then
        return {status = "Degraded", message = condition.message}
      end
    end
    local healths = {Failed = "Degraded", ValidationFailed = "Degraded", Suspended = "Suspended"}
    return {status = healths[state] or "Progressing", message = message}

  resource.customizations.health.ray.io_RayService: |
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do conditions[condition.type] = condition end
    local ready = conditions.Ready
    if ready == nil or status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for the operator"}
    end
    -- A condition, the status or reason to look for, and what it means. The first that fits decides.
    for _, rule in ipairs({
      {"Suspended", "True", "Suspended"},
      {"Suspending", "True", "Progressing"},
      {"Ready", "ValidationFailed", "Degraded"},
      {"Ready", "InitializingTimeout", "Degraded"},
      {"InvalidServeConfig", "True", "Degraded"},
      {"Degraded", "True", "Degraded"},
      {"UpgradeInProgress", "UpgradeTimeout", "Degraded"},
      {"Ready", "ZeroServeEndpoints", "Degraded"},
      {"RollbackInProgress", "True", "Progressing"},
      {"UpgradeInProgress", "True", "Progressing"},
      {"Ready", "False", "Progressing"},
    }) do
      local condition = conditions[rule[1]] or {}
      if condition.status == rule[2] or condition.reason == rule[2] then
        return {status = rule[3], message = condition.message}
      end
    end
    -- Ready says only that a pod takes requests.
    local health = {status = "Healthy", message = ready.message}
    for name, application in pairs((status.activeServiceStatus or {}).applicationStatuses or {}) do
      local state = application.status or "NOT_STARTED"
      local message = "Application " .. name .. " is " .. state
      if state == "DEPLOY_FAILED" or state == "UNHEALTHY" then
        return {status = "Degraded", message = message}
      elseif state ~= "RUNNING" then
        health = {status = "Progressing", message = message}
      end
    end
    return health

  # It has no conditions under KubeRay's CRD, and then nothing is known against it.
  resource.customizations.health.ray.io_RayCronJob: |
    local status = obj.status or {}
    if (status.observedGeneration or obj.metadata.generation) ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for the operator"}
    end
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do conditions[condition.type] = condition end
    local ready = conditions.Ready or {}
    if obj.spec.suspend and not conditions.InvalidSpec then
      return {status = "Suspended", message = ready.message}
    end
    local trouble = conditions.ChildFailure or (ready.status == "False" and ready)
    if trouble then
      return {status = "Degraded", message = trouble.message}
    end
    return {status = "Healthy", message = ready.message}

  # Ray's autoscaler writes these two fields. It never writes to a RayService or RayJob, only to
  # their clusters, which are not in Git.
  resource.customizations.ignoreDifferences.ray.io_RayCluster: |
    jqPathExpressions:
    - .spec | select(.enableInTreeAutoscaling == true) | .workerGroupSpecs[]?.replicas
    - .spec | select(.enableInTreeAutoscaling == true) | .workerGroupSpecs[]?.scaleStrategy
