{{- $found := print (include "isomer.clusterProblems" .) (include "isomer.fissionProblems" .) (include "isomer.valueProblems" .) (include "isomer.storeProblems" .) (include "isomer.billingProblems" .) (include "isomer.triggerProblems" .) (include "isomer.workflowProblems" .) (include "isomer.consoleProblems" .) (include "isomer.mcpProblems" .) (include "isomer.openWhiskProblems" .) }}
{{- with $found }}
{{- fail (print "Isomer cannot be installed like this:" (replace "\n" "\n- " .)) }}
{{- end }}
