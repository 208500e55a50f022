# Commands for debugging a checked build. `pawl run --gdb` loads them.

define pawl-tasks
  set $task = pawl_first_spawned
  while $task
    set $state = (pawl_task_state) $task->waiter.state
    set $in_pawl_run = 0
    if $task->is_thread
      set $thread = (pawl_thread *) ((char *) $task - (unsigned long) &((pawl_thread *) 0)->task)
      set $in_pawl_run = $state == PAWL_TASK_RUNNING && $thread->running != $task
      printf "thread "
    end
    printf "%s", $task->name
    if $task->instance
      printf "#%u", $task->instance
    end
    printf " (priority %u) ", $task->waiter.own_priority
    if $in_pawl_run
      printf "PAWL_TASK_WAITING in pawl_run"
    else
      if $state == PAWL_TASK_RUNNING && !(pawl_cpu.running.task && pawl_cpu.running.task->root == $task)
        set $state = PAWL_TASK_PREEMPTED
      end
      output $state
      if $task->site->line
        printf " at %s:%u, %s", $task->site->file, $task->site->line, $task->site->text
      end
    end
    if $state == PAWL_TASK_WAITING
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
List Pawl's tasks and threads: the state, source line and wait of each.
Polls and time run are shown once the firmware has called pawl_insight_start.
end
