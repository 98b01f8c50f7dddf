// The queue of changes.

import type { components } from "../../../generated/api";
import { read, send } from "./call";

type Schemas = components["schemas"];

export type Job = Schemas["Job"];
export type ListedJob = Schemas["JobSummary"];
export type JobRequest = Schemas["JobRequest"];
export type LoadRequest = Extract<JobRequest, { kind: "load" }>;
export type Answer = Schemas["FileAnswer"];

export const submitJob = (request: JobRequest): Promise<Job> => send("POST", "jobs", request);

export const readJobs = async (signal?: AbortSignal): Promise<ListedJob[]> =>
  (await read<{ jobs: ListedJob[] }>("jobs", {}, signal)).jobs;

export const readJob = (id: string, signal?: AbortSignal): Promise<Job> =>
  read(`jobs/${encodeURIComponent(id)}`, {}, signal);

/** Answers when the job ends, or after a second. */
export const awaitJob = (id: string, signal?: AbortSignal): Promise<Job> =>
  read(`jobs/${encodeURIComponent(id)}`, { wait: "true" }, signal);

export const cancelJob = (id: string): Promise<Job> => send("POST", `jobs/${encodeURIComponent(id)}/cancel`);

export const readCommand = async (request: JobRequest, signal?: AbortSignal): Promise<string> =>
  (await send<{ command: string }>("POST", "commands", request, signal)).command;

export const hasEnded = ({ state }: ListedJob): boolean => state !== "queued" && state !== "running";

/** Undefined until it has ended, or if it never began. */
export const secondsTaken = ({ started, ended }: ListedJob): number | undefined =>
  started && ended ? (Date.parse(ended) - Date.parse(started)) / 1000 : undefined;
