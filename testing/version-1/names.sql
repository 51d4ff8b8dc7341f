SELECT
  (SELECT count(*) FROM (
    SELECT id, label_star, label_tags, label_note, label_turns, failed_commands, cut_turns, reasoning_share,
      longest_command_run
    FROM episodes)),
  (SELECT count(*) FROM (
    SELECT id, agent, turn, round, owner, tool, command, exit_code, failed, cut, format_error, restart, tokens,
      prompt_tokens, seconds, reasoning_characters, output_characters
    FROM turns)),
  (SELECT count(*) FROM (
    SELECT id, submission, agent, turn, status, provisional, final, counted, repeat_of, code_characters
    FROM submissions)),
  (SELECT label_tags FROM episodes WHERE id = 'one')
