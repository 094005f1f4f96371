FROM python:3.14-slim AS build
WORKDIR /source
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY src src
RUN python -m venv /app && /app/bin/pip install --no-cache-dir -c requirements.lock '.[cluster]'

FROM python:3.14-slim
RUN useradd --system chirrup && install -d -o chirrup -m 700 /data
COPY --from=build /app /app
ENV PATH=/app/bin:$PATH CHIRRUP_DATA=/data
USER chirrup
VOLUME /data
EXPOSE 3000
ENTRYPOINT ["chirrup"]
CMD ["serve", "--host", "0.0.0.0"]
