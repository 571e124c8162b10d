apiVersion: example.com/v1
kind: Note
metadata:
  name: hello
spec:
  text: Hello
