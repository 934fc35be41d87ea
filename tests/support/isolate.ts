// No test may reach this machine's own Docker, model or data.
process.env.DOCKER_HOST = 'unix:///nonexistent/docker.sock';
process.env.STEWARD_HOME = '/dev/null/steward';
delete process.env.STEWARD_GGUF;
delete process.env.SSH_AUTH_SOCK;
