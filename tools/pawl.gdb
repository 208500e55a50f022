# Commands for debugging a checked build. `pawl run --gdb` loads them.

# Prints the callers of the task or branch $node, as pawl_insight_call gives them.
define pawl-print-callers
  set $lease = $node->leases
  while $lease
    set $is_own = $lease == $node->leases && $lease->site == $node->site
    if !$is_own && ($lease->outer || $node == $task)
      pawl-print-indent
      printf "called from %s:%u, %s\n", $lease->site->file, $lease->site->line, $lease->site->text
    end
    set $lease = $lease->outer
  end
end

define pawl-print-indent
  set $column = 0
  while $column++ <= $depth
    printf "  "
  end
end

# Walks the branches of $task by their links to their parents, as gdb's variables are all global.
define pawl-print-calls
  set $node = $task
  set $index = 0
  set $depth = 0
  while $node
    set $live = 0
    if !$node->waiter.is_asleep && ($node->waiter.place & 2)
      set $group = (pawl_group *) ($node->waiter.place - 2)
      set $live = $node->leases == &$group->lease ? $group->live >> $index : 0
    end
    if $live
      if $live & 1
        set $node = &((pawl_branch *) ($group + 1))[$index].task
        if $node->continuation.state
          pawl-print-indent
          printf "branch %u is at %s:%u, %s\n", $index, $node->site->file, $node->site->line, $node->site->text
          set $depth++
        end
        set $index = 0
      else
        set $index++
      end
    else
      if $node == $task
        pawl-print-callers
        set $node = 0
      else
        if $node->continuation.state
          pawl-print-callers
          set $depth--
        end
        set $index = $node->waiter.own_priority + 1
        set $node = ((pawl_branch *) $node)->group->parent
      end
    end
  end
end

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
    pawl-print-calls
    set $task = $task->next_spawned
  end
end

document pawl-tasks
List Pawl's tasks and threads: the state, source line and wait of each, and the async calls that led there.
Polls and time run are shown once the firmware has called pawl_insight_start.
end

# Once it has suspended its frame may be gone, and during an async call its label is elsewhere. So
# this waits for the body to be entered again, and reads the label then.
define pawl-next
  set $stepped = pawl_self
  set $stepped_body = pawl_self->continuation.poll
  set $stepped_label = pawl_label
  set $stepped_exit = &pawl_exit
  next
  if $_isvoid($_exitcode) && !$stepped_exit->finish
    tbreak *$stepped_body if pawl_cpu.running.task == $stepped
    commands
      silent
    end
    continue
  end
  if $_isvoid($_exitcode) && ((unsigned long) $pc | 1) == ((unsigned long) $stepped_body | 1)
    tbreak **$stepped_label if pawl_self == $stepped
    continue
    # The label may lie within the await's own line. `info line` leaves a line's start in $_.
    pipe info line *$pc | cat >/dev/null
    if $pc != $_
      next
    end
  end
end

document pawl-next
In a task or an async function: as `next`, but if an await suspends, run until this task goes on behind it.
end
