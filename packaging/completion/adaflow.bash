# The program completes its own commands, flags and choices; file names are left to the shell.
complete -o default -C adaflow adaflow
