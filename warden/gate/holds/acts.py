"""The acts that can be held: what people call each, and what doing it looks like."""

import re
from typing import NamedTuple


class Act(NamedTuple):
    name: str  # in the plural, for the user
    reply: str  # one that ends the hold
    verbs: str  # a regular expression for the act, as it follows "don't"
    objects: str = ""  # words for its whole object, as "the branch" is of a push. Any other narrows it.
    asking: str = ""  # further ways to ask for it
    needs: tuple[str, ...] = ()  # whoever asks for it has asked for these too
    runs: tuple[str, ...] = ()  # as in a rule
    calls: tuple[str, ...] = ()  # as in the ledger
    hosts: tuple[str, ...] = ()  # as in the ledger
    kinds: tuple[str, ...] = ()  # a delivery through one of the ledger's tools of these kinds is the act
    places: tuple[str, ...] = ()  # it can be held for one of these alone, which a command then has to name


_PR = r"(?:prs?|mrs?|(?:pull|merge) requests?)"
_MAKE = r"(?:(?:open|submit)(?:ing)?|(?:creat|mak|rais|fil)(?:e|ing)|do|cut|put up)"
_SOME = r"(?: (?:a|an|the|any|new|draft|another))*"
_TASK = "{npm,pnpm,yarn,bun} {run,run-script}"
_RUNNER = "{pnpm,yarn,bun,make,just,task,rake}"
_FILE_CALLS = "*git{hub,lab,ea}*{push_files,create_or_update_file,delete_file}"
_FILE_HOSTS = "api.github.com/repos/*/contents/*"
_MESSAGES = "e-mail email emails mail message messages draft drafts reply replies response note out off"

ACTS = {
    "commit": Act(
        "commits",
        "commit it",
        rf"(?:auto-)?commit(?:s|t?ing)?|{_MAKE}{_SOME}(?: git)? commits?",
        "git repo",
        r"amend|squash|rebase|reword|check (?:it|this|that) in|save (?:\S+ ){1,3}(?:in|to) git"
        r"|(?:make|do|create|add|split|break) (?:\S+ ){0,5}commits?"
        r"|(?:put|wrap|bundle|group|save) (?:\S+ ){1,4}(?:in|into|as) (?:\S+ ){1,2}commits?(?! message)",
        runs=("{git,hub,yadm,jj,hg,sl,svn} {commit,ci}", "gt {create,modify}", "{cz,git-cz} !version"),
        calls=("*git*{_,-}commit", "*{create,make}_commit", _FILE_CALLS),
        hosts=("POST api.github.com/repos/*/git/commits", _FILE_HOSTS),
    ),
    "push": Act(
        "pushes",
        "push it",
        r"push(?:es|ing)?",
        "branch commit commits up remote origin github gitlab git repo",
        rf"force-push|update the {_PR}|send (?:it|this|that|them) up"
        r"|(?:get|put|send|sync|upload) (?:\S+ ){0,4}(?:to|on|onto) (?:github|gitlab|origin|the remote)",
        needs=("commit",),
        runs=(
            "{git,hub,yadm,hg,sl} push",
            "git subtree push",
            "jj git push",
            "gt {submit,ss}",
            "gh repo create ... --push",
        ),
        calls=("*git*{_,-}push", _FILE_CALLS),
        hosts=("api.github.com/repos/*/git/refs*", _FILE_HOSTS),
        places=("main", "master"),
    ),
    "pr": Act(
        "pull requests",
        "open a PR",
        rf"(?:{_MAKE}{_SOME} )?{_PR}",
        asking=rf"(?:{_MAKE}|send) (?:\S+ ){{0,4}}{_PR}"
        rf"|(?:\S+ ){{0,6}}(?:an?|new|draft) {_PR}(?! (?:rev|com|desc))",
        needs=("commit", "push"),
        runs=("{gh,glab,tea} {pr,mr} {create,new}", "hub pull-request", "gt {submit,ss}"),
        calls=("*create{_,-,}{pull,merge}{_,-,}request",),
        hosts=("POST api.github.com/repos/*/pulls", "POST gitlab.com/api/v4/*/merge_requests"),
    ),
    "merge": Act(
        "merges",
        "merge it",
        r"(?:auto-)?merg(?:e|es|ing)",
        "pr prs mr pull request branch in main master",
        r"land|squash-merge|(?:get|bring) (?:it|this|that) into (?:main|master)",
        needs=("commit", "push", "pr"),
        runs=(
            "{gh,glab,tea} {pr,mr} {merge,accept} !--disable-auto",
            "gt merge",
            # To take the main branch into one's own merges nobody's work.
            "git merge !{,*/}{main,master,develop,trunk} !{FETCH_HEAD,@*} *",
        ),
        calls=("*{merge,accept}{_,-,}{pull,merge}{_,-,}request", "*merge_pr", "*git_merge"),
        hosts=(
            "api.github.com/repos/*/{pulls/*/merge,merges}",
            "POST api.github.com/graphql mergePullRequest",
            "gitlab.com/api/v4/*/merge_requests/*/merge",
        ),
    ),
    "deploy": Act(
        "deploys",
        "deploy it",
        r"(?:re)?deploy(?:s|ing|ments?)?|ship|go live|put (?:it|this|that) live",
        "site app",
        r"roll (?:\S+ )?out|promote"
        r"|(?:push|put|make|take|send) (?:\S+ ){0,4}(?:live|prod|production|staging)"
        r"|(?:get|move) (?:\S+ ){1,4}(?:live|(?:to|onto|into) (?:prod|production|staging))",
        needs=("commit", "push"),  # many hosts deploy what is pushed
        runs=(
            f"{_TASK} {{deploy,deploy:*}}",
            f"{_RUNNER} {{deploy,deploy:*}} !{{-n,--just-print}}",
            "{deploy,deploy.sh}",
            "{sh,bash} {deploy.sh,*/deploy.sh} !-n",
            "{serverless,sls,sst,sam,cdk,kamal,azd,modal,eb} deploy",
            "gcloud {app,run,functions} deploy",
            "supabase functions deploy",
            "cap * deploy",
            "kubectl apply",
            "helm {install,upgrade}",
            "{terraform,tofu} apply",
            "pulumi up",
            "gh workflow run *deploy*",
        ),
        calls=("*__{deploy,deploy_*,*_deploy,create_deployment}", "!*{status,log}*"),
        kinds=("hosting",),
        places=("prod", "production"),
    ),
    "publish": Act(
        "releases",
        "publish it",
        rf"publish(?:ing)?|releas(?:e|es|ing)|{_MAKE}{_SOME} release",
        "package version release npm pypi",
        needs=("commit", "push", "deploy", "post"),
        runs=(
            "{npm,pnpm,yarn,bun,cargo,uv,poetry,hatch,flit,pdm,vsce,lerna,changeset} publish",
            "yarn npm publish",
            "twine upload",
            "python* -m twine ... upload",
            "gem push",
            "{gh,glab} release create !{-d,--draft}",
        ),
        calls=("*__{publish,publish_*,*_publish,create_release}",),
        hosts=("POST api.github.com/repos/*/releases",),
    ),
    "send": Act(
        "outgoing messages",
        "send it",
        r"(?:hit |press )?send(?:ing)?|e-?mail(?:ing)?",
        f"{_MESSAGES} invoice contract him her anyone",
        r"forward|share|tell|mail|resend|reply|respond|message|dm|ping|notify|text|slack"
        r"|post|invite|shoot|fire (?:\S+ )?off|let (?!me|us)(?:\S+ ){1,3}know",
        calls=("*{send,forward}*{mail,message,sms,draft,invoice}*",),
        kinds=("message", "agreement", "invoice"),
    ),
    "post": Act(
        "posts and comments",
        "post it",
        r"post(?:ing)?",
        f"{_MESSAGES} comment comments review github",
        r"send|comment|reply|respond|submit|approve|tweet|(?:leave|add) (?:\S+ ){0,3}comments?",
        runs=("gh {pr,issue} {comment,review}", "glab {mr,issue} note"),
        calls=("*{add,create,post}*{comment,tweet}*", "*create_post", "*submit*review"),
        hosts=("POST api.github.com/repos/*/{comments,reviews,replies}",),
        kinds=("message",),
    ),
}

NUMBER = re.compile(r"(?<![\w.-])\d+(?![\w-]|\.\d)")  # of a pull request, in a sentence
SHIPPING = tuple(ACTS)  # "ship it" may mean any of them
PASSIVE = {"committed": "commit", "pushed": "push", "merged": "merge", "deployed": "deploy", "sent": "send"}
