# shellcheck shell=bash
# Writes the test cluster's keys and settings into the current folder, which is $state.
: "${state:?}" "${NODE_IP:?}"

write_credentials() {
  mkdir -p pki
  {
    openssl genrsa -out pki/service-accounts.key 2048
    openssl req -x509 -newkey rsa:2048 -nodes -days 30 -subj /CN=isomer-test -keyout pki/ca.key -out pki/ca.crt
    openssl req -x509 -newkey rsa:2048 -nodes -days 30 -subj /O=system:masters/CN=admin -CA pki/ca.crt -CAkey pki/ca.key \
      -keyout pki/admin.key -out pki/admin.crt -addext basicConstraints=CA:FALSE \
      -addext "subjectAltName=IP:$NODE_IP,IP:10.96.0.1,DNS:kubernetes.default.svc"
    kubectl config set-cluster isomer-test --server="https://$NODE_IP:6443" --certificate-authority=pki/ca.crt --embed-certs
    kubectl config set-credentials admin --client-certificate=pki/admin.crt --client-key=pki/admin.key --embed-certs
    kubectl config set-context isomer-test --cluster=isomer-test --user=admin
    kubectl config use-context isomer-test
  } >log/credentials.log 2>&1 || die "Could not write the cluster's credentials. See $state/log/credentials.log."
}

write_node_settings() {
  mkdir -p cni
  cat >cni/10-bridge.conflist <<END
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{
  "type": "bridge", "bridge": "cni0", "isGateway": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "dataDir": "$state/ipam", "subnet": "10.244.0.0/22", "routes": [{"dst": "0.0.0.0/0"}]}
}]}
END
  cat >containerd.toml <<END
version = 2
root = "$state/containerd"
state = "/run/containerd"
[grpc]
address = "$state/containerd.sock"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:1"
restrict_oom_score_adj = true
disable_hugetlb_controller = true
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/usr/lib/cni"
conf_dir = "$state/cni"
END
  cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://$state/containerd.sock
authentication: {x509: {clientCAFile: $state/pki/ca.crt}}
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
clusterDNS: [$NODE_IP]
clusterDomain: cluster.local
resolvConf: ""
maxPods: 250
podLogsDir: $state/log/pods
imageGCHighThresholdPercent: 100 # There is no registry to pull a removed image from.
evictionHard: {memory.available: 100Mi}
featureGates: {KubeletInUserNamespace: true} # Tolerates a node that may not raise its own limits.
END
}

write_dns_settings() {
  cat >Corefile <<END
.:53 {
  bind $NODE_IP
  hosts $state/hosts {
    reload 200ms
    ttl 1
    fallthrough
  }
  file $state/empty.zone
}
END
  echo '. 1 IN SOA ns. admin. 1 1 1 1 1' >empty.zone # Every other name is NXDOMAIN.
  printf 'nameserver %s\nsearch svc.cluster.local cluster.local\noptions ndots:5\n' "$NODE_IP" >resolv.conf
  : >hosts
}
