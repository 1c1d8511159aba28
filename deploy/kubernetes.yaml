# Two replicas that share their datasets. Push the image to your registry and name it below.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: ogive-data
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 5Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ogive
spec:
  replicas: 2
  selector:
    matchLabels: { app: ogive }
  template:
    metadata:
      labels: { app: ogive }
    spec:
      automountServiceAccountToken: false
      # A Service named ogive would otherwise put variables of its own among the OGIVE_* settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: ogive
          image: ogive:0.2.0
          ports:
            - { name: http, containerPort: 8000 }
          env:
            - name: OGIVE_API_KEYS
              valueFrom:
                secretKeyRef: { name: ogive, key: api-keys }
          resources:
            requests: { cpu: "1", memory: 1Gi }
            limits: { memory: 4Gi }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop:
              # Serve on until the Service has stopped sending requests here.
              exec: { command: [sleep, "5"] }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: ogive-data }
        - name: tmp
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: ogive
spec:
  selector: { app: ogive }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ogive
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: ogive }
