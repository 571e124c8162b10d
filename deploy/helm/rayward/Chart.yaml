apiVersion: v2
name: rayward
description: "A Kubernetes operator for Ray: what you delete goes away"
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [ray, kuberay, operator]
