# Runs on the cluster from raycluster.yaml. Deleting this RayJob stops the job, even if the operator
# is down at the time. After a success it deletes itself.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: census
spec:
  clusterSelector:
    ray.io/cluster: hello
  submissionMode: HTTPMode
  entrypoint: ray status && sleep 30
  deletionStrategy:
    deletionRules:
      - policy: DeleteSelf
        condition: { jobStatus: SUCCEEDED, ttlSeconds: 300 }
