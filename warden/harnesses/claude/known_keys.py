"""The keys, hooks apart, in which a bad value makes Claude Code 2.1.358 reject the whole file.

Keys whose bad values it drops quietly (theme, effortLevel, a permission rule) are left out on purpose.
"""

from warden.harnesses.claude.shapes import (
    BOOLEAN,
    LIST,
    NUMBER,
    OBJECT,
    STRING,
    STRINGS,
    either,
    list_of,
    map_of,
    number,
    one_of,
    or_null,
    record,
)

_DISABLE = one_of("disable")

_PERMISSIONS = record(
    {
        "allow deny ask": LIST,
        "additionalDirectories": STRINGS,
        "defaultMode": one_of(
            "default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"
        ),
        "disableBypassPermissionsMode disableAutoMode": _DISABLE,
        """blockReadsOutsideWorkingDirectories blockWritesOutsideWorkingDirectories denyInsteadOfPrompting
        webFetchAllowRulesSkipAsk""": BOOLEAN,
    }
)

_SANDBOX = record(
    {
        """enabled failIfUnavailable autoAllowBashIfSandboxed allowUnsandboxedCommands allowAppleEvents
        enableWeakerNestedSandbox enableWeakerNetworkIsolation allowNestedUserNamespaces
        allowNewRepositories allowManagedExcludedCommandsOnly""": BOOLEAN,
        "excludedCommands": STRINGS,
        "ignoreViolations": map_of(STRINGS),
        "ripgrep": record({"command": STRING, "args": STRINGS}, required="command"),
        "network": record(
            {
                "allowedDomains deniedDomains allowUnixSockets allowMachLookup trustGitOverSsh": STRINGS,
                "strictAllowlist allowManagedDomainsOnly allowAllUnixSockets allowLocalBinding": BOOLEAN,
                "httpProxyPort socksProxyPort": NUMBER,
                "allowLocalPorts": list_of(NUMBER),
                "tlsTerminate": OBJECT,
            }
        ),
        "filesystem": record(
            {
                "allowWrite denyWrite allowRead denyRead": STRINGS,
                "allowManagedReadPathsOnly disabled": BOOLEAN,
                "deny": LIST,
            }
        ),
        "credentials": record(
            {
                "preset": one_of("standard", "none"),
                "files": list_of(record({"path": STRING}, required="path mode")),
                "envVars": list_of(record({"name": STRING}, required="name mode")),
                "awsPairs": list_of(record({}, required="accessKeyIdVar secretAccessKeyVar")),
                "allowPlaintextInject": BOOLEAN,
                "sigv4": OBJECT,
            }
        ),
    }
)

SETTINGS = record(
    {
        """$schema model advisorModel agent outputStyle language timeFormat timeZone claudeMd apiKeyHelper
        customHeadersHelper proxyAuthHelper otelHeadersHelper awsCredentialExport awsAuthRefresh
        gcpAuthRefresh processWrapper attributionProject prUrlTemplate minimumVersion
        requiredMinimumVersion requiredMaximumVersion downloadsMirrorUrl plansDirectory
        autoMemoryDirectory pluginTrustMessage""": STRING,
        """disableAllHooks disableReplyCheck respectGitignore includeCoAuthoredBy includeGitInstructions
        wslInheritsWindowsSettings workflowKeywordTriggerEnabled bashEditDiffEnabled respondToBashCommands
        allowAllClaudeAiMcps allowClaudeInChromeWithManagedMcp allowNestedModelAccessUnderForceLogin
        forceRemoteSettingsRefresh spinnerTipsEnabled syntaxHighlightingDisabled terminalTitleFromRename
        alwaysThinkingEnabled fastMode promptSuggestionEnabled emojiCompletionEnabled prefersReducedMotion
        showClearContextOnPlanAccept autoMemoryEnabled autoDreamEnabled showThinkingSummaries verbose
        autoCompactEnabled precomputeCompactionEnabled idleCompaction switchModelsOnFlag autoScrollEnabled
        wheelScrollAccelerationEnabled showTurnDuration showMessageTimestamps terminalProgressBarEnabled
        todoFeatureEnabled inputNeededNotifEnabled agentPushNotifEnabled voiceEnabled""": BOOLEAN,
        """syncClaudeAiSkills syncClaudeAiPlugins enforceAvailableModels enableAllProjectMcpServers
        disableClaudeAiConnectors disableBundledSkills disableAgentView disableRemoteControl
        disableWorkflows disableArtifact enableArtifact enableWorkflows disableSkillShellExecution
        disableWindowsBashCommandSplit allowManagedHooksOnly allowManagedPermissionRulesOnly
        allowManagedMcpServersOnly disableCommandPluginSources disableSideloadFlags skipWebFetchPreflight
        fastModePerSessionOptIn channelsEnabled skipDangerousModePermissionPrompt autoContinueAtUsageLimit
        fileCheckpointingEnabled remoteControlAtStartup isolatePeerMachines autoUploadSessions
        skipAutoPermissionPrompt useAutoModeDuringPlan""": or_null(BOOLEAN),
        """fallbackModel availableModels allowedHttpHookUrls httpHookAllowedEnvVars companyAnnouncements
        pluginSuggestionMarketplaces claudeMdExcludes""": STRINGS,
        "enabledMcpjsonServers disabledMcpjsonServers forceLoginOrgUUID": either(
            "a string or a list of strings", STRING, STRINGS
        ),
        "cleanupPeriodDays skillListingMaxDescChars": number(
            "a whole number above 0", lambda n: n > 0 and n % 1 == 0
        ),
        "desktopSessionCleanupPeriodDays": number("a whole number", lambda n: n >= 0 and n % 1 == 0),
        "skillListingBudgetFraction": number("above 0 and at most 1", lambda n: 0 < n <= 1),
        "feedbackSurveyRate": number("a number from 0 to 1", lambda n: 0 <= n <= 1),
        "autoUpdatesChannel": one_of("latest", "stable", "rc"),
        "daemonColdStart": one_of("transient", "ask"),
        "defaultShell": one_of("bash", "powershell"),
        "defaultView": one_of("chat", "transcript"),
        "disableAutoMode": or_null(_DISABLE),
        "disableDeepLinkRegistration": or_null(either('"disable", true or false', _DISABLE, BOOLEAN)),
        "feedbackDrafts": or_null(one_of("notify", "quiet", "off")),
        "parentSettingsBehavior managedSourcesBehavior": one_of("first-wins", "merge"),
        "tui": one_of("default", "fullscreen"),
        "workflowSizeGuideline": one_of("unrestricted", "small", "medium", "large"),
        "env": OBJECT,
        "permissions": _PERMISSIONS,
        "sandbox": _SANDBOX,
        "attribution": either(
            "true, false, or an object whose commit and pr are strings",
            BOOLEAN,
            record({"commit pr": STRING, "sessionUrl": BOOLEAN}),
        ),
        "autoMode": record({"allow soft_deny hard_deny environment": STRINGS, "classifyAllShell": BOOLEAN}),
        "fileSuggestion": record({"type": one_of("command"), "command": STRING}, required="type command"),
        "statusLine": record(
            {
                "type": one_of("command"),
                "command": STRING,
                "padding": NUMBER,
                "hideVimModeIndicator": BOOLEAN,
            },
            required="type command",
        ),
        "spinnerVerbs": record(
            {"mode": one_of("append", "replace"), "verbs": STRINGS}, required="mode verbs"
        ),
        "voice": record({"enabled autoSubmit": BOOLEAN, "mode": one_of("hold", "tap")}),
        "worktree": record({"symlinkDirectories sparsePaths": STRINGS, "baseRef": one_of("fresh", "head")}),
        "remote": record({"defaultEnvironmentId": STRING}),
        "modelOverrides": map_of(STRING),
        "skillOverrides": map_of(one_of("on", "name-only", "user-invocable-only", "off")),
        "enabledPlugins": map_of(either("true, false or a list of strings", BOOLEAN, STRINGS)),
        "pluginConfigs": map_of(record({"mcpServers options": OBJECT})),
        "strictKnownMarketplaces allowedMarketplaces blockedMarketplaces": or_null(
            list_of(record({}, required="source"))
        ),
        "allowedChannelPlugins": list_of(record({"marketplace plugin": STRING}, "marketplace plugin")),
        "sshConfigs": list_of(record({"id name sshHost": STRING}, required="id name sshHost")),
    }
)
