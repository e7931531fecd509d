// Follows work that runs on the server: the check of a node, or a radio command.

import { isRefusal } from "../lib/errors.js";
import { useEffect, useState } from "../lib/preact.js";
import { now } from "../lib/time.js";
import { useWriteAction } from "./use_action.js";
import { refreshAll } from "./use_resource.js";
import { useSessionState } from "./use_session_state.js";

/**
 * @template Reply
 * @typedef {object} RemoteTask
 * @property {() => void} start
 * @property {boolean} isRunning
 * @property {{reply: Reply, startedAtMs: number} | null} progress Null before the first start.
 * @property {unknown} error Why it could not be started, or cannot be followed just now.
 */

const POLL_MS = 1_000;

/**
 * Returns a task that is followed through a drop of the signal and a reload of the page.
 * @template {{id: string | null}} Reply
 * @param {string} key Names the task among those of this tab.
 * @param {object} steps
 * @param {() => Promise<Reply>} steps.begin
 * @param {(id: string) => Promise<Reply>} steps.poll
 * @param {(reply: Reply) => boolean} steps.isOver
 * @returns {RemoteTask<Reply>}
 */
export function useRemoteTask(key, { begin, poll, isOver }) {
  const [progress, setProgress] = useSessionState(key, /** @type {RemoteTask<Reply>["progress"]} */ (null));
  const [pollError, setPollError] = useState(/** @type {unknown} */ (undefined));
  const action = useWriteAction();
  const runningId = progress && !isOver(progress.reply) ? progress.reply.id : null;

  // Each reply and each failure is a new value, which runs this effect again and so asks once more.
  useEffect(() => {
    if (progress === null || runningId === null) {
      return;
    }
    let isWanted = true;
    const timer = setTimeout(async () => {
      const [outcome] = await Promise.allSettled([poll(runningId)]);
      if (!isWanted) {
        return;
      }
      if (outcome.status === "rejected") {
        setPollError(outcome.reason);
        if (isRefusal(outcome.reason)) {
          setProgress(null);
        }
        return;
      }
      setPollError(undefined);
      setProgress({ ...progress, reply: outcome.value });
      if (isOver(outcome.value)) {
        refreshAll();
      }
    }, POLL_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [progress, pollError]);

  function start() {
    action.run(async () => {
      // The last result goes first, so that it cannot pass for that of an attempt which fails.
      setProgress(null);
      setPollError(undefined);
      setProgress({ reply: await begin(), startedAtMs: now() });
    });
  }

  return {
    start,
    isRunning: action.isRunning || runningId !== null,
    progress,
    error: action.error ?? pollError,
  };
}
