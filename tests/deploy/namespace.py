"""A namespace at the restricted Pod Security level, in which the test reports pods' status in a kubelet's place."""

import uuid
from concurrent.futures import ThreadPoolExecutor

from tests.deploy.chart import CHART, REQUIRED, run_helm
from tests.support.waiting import wait_until


class Namespace:
    def __init__(self, api, kubeconfig):
        self.name = f"test-{uuid.uuid4().hex[:8]}"
        self._api, self._kubeconfig = api, kubeconfig
        # Each hook's pod, with the network policies that existed while it ran.
        self.hooks = []
        labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        api.post("/api/v1/namespaces", json={"metadata": {"name": self.name, "labels": labels}}).raise_for_status()
        wait_until(lambda: self.items("serviceaccounts"))

    def request(self, method, path, group="v1", **options):
        root = "/api" if group == "v1" else "/apis"
        return self._api.request(method, f"{root}/{group}/namespaces/{self.name}/{path}", **options)

    def create(self, plural, name, **fields):
        self.request("POST", plural, json={"metadata": {"name": name}, **fields}).raise_for_status()

    def items(self, plural, group="v1"):
        return self.request("GET", plural, group).raise_for_status().json()["items"]

    def dry_run(self, resource):
        """With a field that the schema lacks as an error."""
        plural = f"{resource['kind'].lower()}s".replace("policys", "policies")
        resource = resource | {"metadata": resource["metadata"] | {"namespace": self.name}}
        options = {"dryRun": "All", "fieldValidation": "Strict"}
        return self.request("POST", plural, resource["apiVersion"], json=resource, params=options)

    def install(self, values=None, *args, chart=CHART, **options):
        """Or upgrade."""
        return self.helm("upgrade", "--install", "bgplan", chart, *args, values=REQUIRED | (values or {}), **options)

    def helm(self, *args, hooks_end="Succeeded", **options):
        def finished():
            for pod in self.items("pods"):
                if pod["spec"]["restartPolicy"] == "Never" and pod["status"]["phase"] == "Pending":
                    self.hooks.append((pod, self.items("networkpolicies", "networking.k8s.io/v1")))
                    self._report(pod, {"phase": hooks_end})
            return command.done()

        with ThreadPoolExecutor(1) as thread:
            command = thread.submit(run_helm, *args, "--namespace", self.name, kubeconfig=self._kubeconfig, **options)
            wait_until(finished, 240)
        return command.result()

    def workers(self):
        return [pod for pod in self.items("pods") if pod["spec"]["containers"][0]["name"] == "worker"]

    def wait_for_workers(self, count, besides=()):
        """Until there are so many, and none of those given is among them."""
        old = {pod["metadata"]["uid"] for pod in besides}

        def replaced():
            pods = self.workers()
            return len(pods) == count and not old & {pod["metadata"]["uid"] for pod in pods} and pods

        return wait_until(replaced)

    def set_ready(self, pods, ready):
        """Returns once the disruption budget has counted them."""
        for pod in pods:
            self._report(pod, {"phase": "Running", "conditions": [{"type": "Ready", "status": str(ready)}]})

        def counted():
            status = self.items("poddisruptionbudgets", "policy/v1")[0]["status"]
            return (status["expectedPods"], status["currentHealthy"]) == (len(pods), len(pods) * ready)

        wait_until(counted)

    def evict(self, pod):
        """As kubectl drain does. False if the budget refuses."""
        name = pod["metadata"]["name"]
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        reply = self.request("POST", f"pods/{name}/eviction", json=eviction)
        assert reply.status_code in (201, 429), reply.text
        return reply.is_success

    def _report(self, pod, status):
        path, headers = f"pods/{pod['metadata']['name']}/status", {"Content-Type": "application/merge-patch+json"}
        self.request("PATCH", path, json={"status": status}, headers=headers).raise_for_status()
