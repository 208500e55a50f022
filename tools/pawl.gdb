# Commands for debugging a checked build. `pawl run --gdb` loads them.

define pawl-tasks
  set $task = pawl_trace.first_spawned
  while $task
    printf "%s", $task->name
    if $task->instance
      printf "#%u", $task->instance
    end
    printf " (priority %u) ", $task->waiter.own_priority
    output (pawl_task_state) $task->waiter.state
    printf " at %s:%u, %s", $task->site->file, $task->site->line, $task->site->text
    if $task->waiter.state == PAWL_TASK_WAITING
      printf ", on "
      output (pawl_queue *) ($task->waiter.place & ~1UL)
    end
    if $task->polls
      printf ", %u polls, %llu us", $task->polls, $task->run_us
    end
    printf "\n"
    set $task = $task->next_spawned
  end
end

document pawl-tasks
List Pawl's tasks: the state, source line and wait of each.
Polls and time run are shown once the firmware has called pawl_insight_start.
end
