AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Club Office. An MCP server, OAuth server, REST API and admin site for clubs and charities.

Metadata:
  cfn-lint:
    config:
      ignore_checks:
        - W1030 # CertificateArn is empty only while the resources that use it are left out.
        - WS1000 # X-Ray cannot trace HTTP APIs, and would cost more than the requests.
        - WS1004 # The functions share FunctionLogs, which expires; the rule looks for a group for each.
        - ES6000 # FailedEvents is itself the dead-letter queue.
        - ES7000 # An alarm's mail has nowhere better to go.

Parameters:
  DomainName:
    Description: Optional, such as clubs.example.org. Organisations become its subdomains.
    Type: String
    Default: ""
    AllowedPattern: "[a-z0-9.-]*"
  CertificateArn:
    Description: With DomainName, an ACM certificate in this region for that name and for its wildcard.
    Type: String
    Default: ""
  OrganisationSlug:
    Description: Without DomainName, the one supporter organisation that has an address.
    Type: String
    Default: charity
    AllowedPattern: "[a-z0-9-]{1,40}"
  MailFrom:
    Description: Optional. An address that SES has verified in this region. Without it, no mail is sent.
    Type: String
    Default: ""
    AllowedPattern: "([^ <>]+@[^ <>]+)?"
    ConstraintDescription: must be a bare address, such as office@example.org. Each club's name is put before it.
  SendTexts:
    Description: Whether to send text messages through SNS.
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
  DailyMailCap:
    Description: The most mails that one club may send in a day.
    Type: Number
    Default: 10000
    MinValue: 0
  DailyTextCap:
    Description: The most texts that one club may send in a day.
    Type: Number
    Default: 1000
    MinValue: 0
  AlarmEmail:
    Description: Optional. Who is told of alarms.
    Type: String
    Default: ""
  AllowedOrigins:
    Description: Web apps, beside this site and loopback, whose pages may call the APIs.
    Type: String
    Default: https://claude.ai,https://claude.com,https://chatgpt.com,https://vscode.dev
  RefreshGraceSeconds:
    Description: How long any app may repeat its last refresh. One known by a metadata document always has 60 seconds.
    Type: Number
    Default: 0
    MinValue: 0
    MaxValue: 600
  ClientMetadataDocuments:
    Description: Whether an app may use the URL of a metadata document as its client id.
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
  OpenaiAppsChallenge:
    Description: Optional. The token that OpenAI gives when you list this server in ChatGPT's directory.
    Type: String
    Default: ""
  Architecture:
    Description: Must be what the functions were built for (make deploy ARCH=arm64).
    Type: String
    Default: x86_64
    AllowedValues: [x86_64, arm64]

Rules:
  DomainNeedsCertificate:
    RuleCondition: !Not [!Equals [!Ref DomainName, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref CertificateArn, ""]]
        AssertDescription: DomainName needs CertificateArn.

Conditions:
  HasDomain: !Not [!Equals [!Ref DomainName, ""]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  SendsTexts: !Equals [!Ref SendTexts, "true"]

Globals:
  Function:
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [!Ref Architecture]
    Timeout: 29
    LoggingConfig: { LogGroup: !Ref FunctionLogs }
    Environment:
      Variables:
        PUBLIC_URL: !If [HasDomain, !Sub "https://${DomainName}", !GetAtt MainApi.ApiEndpoint]
        ORGANISATION_DOMAIN: !Ref DomainName
        ORGANISATION_SLUG: !Ref OrganisationSlug
        ORGANISATION_URL: !GetAtt OrganisationApi.ApiEndpoint
        TABLE_PREFIX: !Ref AWS::StackName
        FILES_BUCKET: !Ref FilesBucket
        MAIL_FROM: !Ref MailFrom
        MAIL_CONFIGURATION_SET: !Ref MailEvents
        SEND_TEXTS: !Ref SendTexts
        DAILY_MAIL_CAP: !Ref DailyMailCap
        DAILY_TEXT_CAP: !Ref DailyTextCap
        ALLOWED_ORIGINS: !Ref AllowedOrigins
        REFRESH_GRACE_SECONDS: !Ref RefreshGraceSeconds
        CLIENT_METADATA_DOCUMENTS: !Ref ClientMetadataDocuments
        OPENAI_APPS_CHALLENGE: !Ref OpenaiAppsChallenge

Resources:
  # Storage. Club data, files and keys outlive the stack.

  DataTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      TableName: !Sub ${AWS::StackName}-data
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - { AttributeName: pk, AttributeType: S }
        - { AttributeName: sk, AttributeType: S }
        - { AttributeName: rev, AttributeType: "N" }
      KeySchema: [{ AttributeName: pk, KeyType: HASH }, { AttributeName: sk, KeyType: RANGE }]
      LocalSecondaryIndexes:
        - IndexName: changes
          KeySchema: [{ AttributeName: pk, KeyType: HASH }, { AttributeName: rev, KeyType: RANGE }]
          Projection: { ProjectionType: ALL }
      TimeToLiveSpecification: { AttributeName: exp, Enabled: true }
      SSESpecification: { SSEEnabled: true }
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true }

  PrivateTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      TableName: !Sub ${AWS::StackName}-private
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - { AttributeName: pk, AttributeType: S }
        - { AttributeName: sk, AttributeType: S }
      KeySchema: [{ AttributeName: pk, KeyType: HASH }, { AttributeName: sk, KeyType: RANGE }]
      TimeToLiveSpecification: { AttributeName: exp, Enabled: true }
      SSESpecification: { SSEEnabled: true }
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true }

  CredentialsTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      TableName: !Sub ${AWS::StackName}-credentials
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - { AttributeName: pk, AttributeType: S }
        - { AttributeName: sk, AttributeType: S }
      KeySchema: [{ AttributeName: pk, KeyType: HASH }, { AttributeName: sk, KeyType: RANGE }]
      TimeToLiveSpecification: { AttributeName: exp, Enabled: true }
      SSESpecification: { SSEEnabled: true }

  TransientTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      TableName: !Sub ${AWS::StackName}-transient
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - { AttributeName: pk, AttributeType: S }
        - { AttributeName: sk, AttributeType: S }
      KeySchema: [{ AttributeName: pk, KeyType: HASH }, { AttributeName: sk, KeyType: RANGE }]
      TimeToLiveSpecification: { AttributeName: exp, Enabled: true }
      SSESpecification: { SSEEnabled: true }

  WorkTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      TableName: !Sub ${AWS::StackName}-work
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - { AttributeName: pk, AttributeType: S }
        - { AttributeName: sk, AttributeType: S }
      KeySchema: [{ AttributeName: pk, KeyType: HASH }, { AttributeName: sk, KeyType: RANGE }]
      TimeToLiveSpecification: { AttributeName: exp, Enabled: true }
      SSESpecification: { SSEEnabled: true }
      StreamSpecification: { StreamViewType: KEYS_ONLY }

  FilesBucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    # Not versioned: erasing a person must leave no earlier copy.
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration: [{ ServerSideEncryptionByDefault: { SSEAlgorithm: AES256 } }]
      PublicAccessBlockConfiguration:
        { BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true }

  SigningKeys:
    Type: AWS::SecretsManager::Secret
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Name: !Sub ${AWS::StackName}/signing-keys
      # Editing this block makes a new value, which ends every link signed so far.
      GenerateSecretString:
        { SecretStringTemplate: "{}", GenerateStringKey: "0", PasswordLength: 64, ExcludePunctuation: true }

  SecondFactorKey:
    Type: AWS::SecretsManager::Secret
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Name: !Sub ${AWS::StackName}/second-factor-key
      # Editing this block makes a new value, which ends every admin's authenticator codes.
      GenerateSecretString: { PasswordLength: 64, ExcludePunctuation: true }

  MailEvents:
    Type: AWS::SES::ConfigurationSet
    Properties:
      Name: !Ref AWS::StackName

  MailEventsDestination:
    Type: AWS::SES::ConfigurationSetEventDestination
    Properties:
      ConfigurationSetName: !Ref MailEvents
      EventDestination:
        Enabled: true
        MatchingEventTypes: [bounce, complaint]
        EventBridgeDestination:
          EventBusArn: !Sub arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/default

  # Functions, each with a role of its own. The suite fails on any call that these policies would deny.

  # All that a key's request can reach: no private table, no private file, no secret, and no way to make a key.
  ApiPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:BatchGetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem]
            Resource: [!GetAtt DataTable.Arn, !Sub "${DataTable.Arn}/index/changes"]
          - { Effect: Allow, Action: [dynamodb:GetItem, dynamodb:BatchGetItem], Resource: [!GetAtt CredentialsTable.Arn] }
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:PutItem, dynamodb:UpdateItem]
            Resource: [!GetAtt TransientTable.Arn]
          - { Effect: Allow, Action: [dynamodb:PutItem], Resource: [!GetAtt WorkTable.Arn] }
          - { Effect: Allow, Action: [s3:GetObject, s3:PutObject], Resource: [!Sub "${FilesBucket.Arn}/shared/*"] }
          - { Effect: Allow, Action: [s3:DeleteObject], Resource: [!Sub "${FilesBucket.Arn}/shared/*/staged/*"] }
          # Without it, S3 answers 403 for a file that is gone. Names in the bucket are only ids.
          - { Effect: Allow, Action: [s3:ListBucket], Resource: [!GetAtt FilesBucket.Arn] }

  # What the site and the worker both do.
  OfficePolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action:
              - dynamodb:GetItem
              - dynamodb:BatchGetItem
              - dynamodb:Query
              - dynamodb:PutItem
              - dynamodb:DeleteItem
              - dynamodb:ConditionCheckItem
            Resource:
              - !GetAtt DataTable.Arn
              - !Sub ${DataTable.Arn}/index/changes
              - !GetAtt PrivateTable.Arn
              - !GetAtt TransientTable.Arn
          - { Effect: Allow, Action: [dynamodb:UpdateItem], Resource: [!GetAtt TransientTable.Arn] }
          - { Effect: Allow, Action: [dynamodb:PutItem], Resource: [!GetAtt WorkTable.Arn] }
          - Effect: Allow
            Action: [s3:GetObject, s3:PutObject, s3:DeleteObject, s3:ListBucket]
            Resource: [!GetAtt FilesBucket.Arn, !Sub "${FilesBucket.Arn}/*"]
          - Effect: Allow
            Action: [secretsmanager:GetSecretValue]
            Resource:
              - !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${AWS::StackName}/signing-keys*
              - !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${AWS::StackName}/payments/*
          - Effect: Allow
            Action: [ses:SendEmail]
            Resource:
              - !Sub arn:${AWS::Partition}:ses:${AWS::Region}:${AWS::AccountId}:identity/*
              - !Sub arn:${AWS::Partition}:ses:${AWS::Region}:${AWS::AccountId}:configuration-set/${MailEvents}

  McpFunction:
    Type: AWS::Serverless::Function
    Metadata: { BuildMethod: makefile, ContextPath: ., WorkingDirectory: . }
    Properties:
      CodeUri: functions/mcp
      MemorySize: 512
      Policies: [!Ref ApiPolicy]

  RestFunction:
    Type: AWS::Serverless::Function
    Metadata: { BuildMethod: makefile, ContextPath: ., WorkingDirectory: . }
    Properties:
      CodeUri: functions/rest
      MemorySize: 512
      Policies: [!Ref ApiPolicy]

  DiscoveryFunction:
    Type: AWS::Serverless::Function
    Metadata: { BuildMethod: makefile, ContextPath: ., WorkingDirectory: . }
    Properties:
      CodeUri: functions/discovery
      MemorySize: 256
      Policies:
        - Statement:
            - { Effect: Allow, Action: [dynamodb:GetItem], Resource: [!GetAtt DataTable.Arn] }

  OauthTokenFunction:
    Type: AWS::Serverless::Function
    Metadata: { BuildMethod: makefile, ContextPath: ., WorkingDirectory: . }
    Properties:
      CodeUri: functions/oauth-token
      MemorySize: 256
      Policies:
        - Statement:
            # It logs each app that connects or leaves.
            - { Effect: Allow, Action: [dynamodb:GetItem, dynamodb:PutItem], Resource: [!GetAtt DataTable.Arn] }
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:PutItem, dynamodb:DeleteItem, dynamodb:ConditionCheckItem]
              Resource: [!GetAtt CredentialsTable.Arn]
            - { Effect: Allow, Action: [dynamodb:UpdateItem], Resource: [!GetAtt TransientTable.Arn] }

  OauthRegisterFunction:
    Type: AWS::Serverless::Function
    Metadata: { BuildMethod: makefile, ContextPath: ., WorkingDirectory: . }
    Properties:
      CodeUri: functions/oauth-register
      MemorySize: 256
      Policies:
        - Statement:
            - { Effect: Allow, Action: [dynamodb:GetItem], Resource: [!GetAtt DataTable.Arn] }
            - { Effect: Allow, Action: [dynamodb:PutItem], Resource: [!GetAtt CredentialsTable.Arn] }
            - { Effect: Allow, Action: [dynamodb:UpdateItem], Resource: [!GetAtt TransientTable.Arn] }

  SiteFunction:
    Type: AWS::Serverless::Function
    Metadata: { BuildMethod: makefile, ContextPath: ., WorkingDirectory: . }
    Properties:
      CodeUri: functions/site
      # One whole vCPU, for password hashing and imports.
      MemorySize: 1769
      Policies:
        - !Ref OfficePolicy
        - Statement:
            - Effect: Allow
              Action:
                - dynamodb:GetItem
                - dynamodb:BatchGetItem
                - dynamodb:Query
                - dynamodb:PutItem
                - dynamodb:DeleteItem
                - dynamodb:ConditionCheckItem
              Resource: [!GetAtt CredentialsTable.Arn]
            - Effect: Allow
              Action: [secretsmanager:GetSecretValue]
              Resource:
                - !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${AWS::StackName}/second-factor-key*
            - Effect: Allow
              Action: [secretsmanager:CreateSecret, secretsmanager:PutSecretValue, secretsmanager:DeleteSecret]
              Resource:
                - !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${AWS::StackName}/payments/*

  WorkerFunction:
    Type: AWS::Serverless::Function
    Metadata: { BuildMethod: makefile, ContextPath: ., WorkingDirectory: . }
    Properties:
      CodeUri: functions/worker
      MemorySize: 1769
      Timeout: 300
      Policies:
        - !Ref OfficePolicy
        - Statement:
            - { Effect: Allow, Action: [dynamodb:Query, dynamodb:DeleteItem], Resource: [!GetAtt WorkTable.Arn] }
            - { Effect: Allow, Action: [ses:GetAccount], Resource: ["*"] }
            # A phone number has no ARN, so this allows texts and no topic.
            - !If
              - SendsTexts
              - { Effect: Allow, Action: [sns:Publish], NotResource: [!Sub "arn:${AWS::Partition}:sns:*:*:*"] }
              - !Ref AWS::NoValue
            # SNS sends texts through End User Messaging, in its caller's name.
            - !If
              - SendsTexts
              - Effect: Allow
                Action: [sms-voice:SendTextMessage]
                Resource: ["*"]
                Condition: { StringEquals: { "aws:CalledViaLast": sns.amazonaws.com } }
              - !Ref AWS::NoValue
      EventInvokeConfig:
        DestinationConfig: { OnFailure: { Type: SQS, Destination: !GetAtt FailedEvents.Arn } }
      Events:
        NewWork:
          Type: DynamoDB
          Properties:
            Stream: !GetAtt WorkTable.StreamArn
            StartingPosition: TRIM_HORIZON
            BatchSize: 100
            MaximumRetryAttempts: 2
            FilterCriteria: { Filters: [{ Pattern: '{"eventName": ["INSERT"]}' }] }
            DestinationConfig: { OnFailure: { Type: SQS, Destination: !GetAtt FailedEvents.Arn } }
        EveryMinute:
          Type: Schedule
          Properties:
            Schedule: rate(1 minute)
            DeadLetterConfig: { Arn: !GetAtt FailedEvents.Arn }
        Bounces:
          Type: EventBridgeRule
          Properties:
            DeadLetterConfig: { Arn: !GetAtt FailedEvents.Arn }
            Pattern:
              source: [aws.ses]
              detail:
                eventType: [Bounce, Complaint]
                mail: { tags: { "ses:configuration-set": [!Ref MailEvents] } }

  # Events that the worker could not take. Queued work is never lost here: it stays in the work table.
  FailedEvents:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  FailedEventsPolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref FailedEvents]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: { Service: events.amazonaws.com }
            Action: sqs:SendMessage
            Resource: !GetAtt FailedEvents.Arn
            Condition: { StringEquals: { "aws:SourceAccount": !Ref AWS::AccountId } }

  # HTTP APIs, because REST APIs and function URLs rename the WWW-Authenticate header; on the $default stage,
  # because clients look for /.well-known at the root. They are declared apart from the functions so that a
  # function can know its own address without a cycle.

  MainApi:
    Type: AWS::ApiGatewayV2::Api
    Properties:
      Name: !Sub ${AWS::StackName}-main
      ProtocolType: HTTP
      DisableExecuteApiEndpoint: !If [HasDomain, true, false]

  MainStage:
    Type: AWS::ApiGatewayV2::Stage
    DependsOn: [MainRegisterRoute, MainSiteRoute]
    Properties:
      ApiId: !Ref MainApi
      StageName: $default
      AutoDeploy: true
      DefaultRouteSettings: { ThrottlingRateLimit: 500, ThrottlingBurstLimit: 1000 }
      RouteSettings:
        ANY /api/oauth/register: { ThrottlingRateLimit: 20, ThrottlingBurstLimit: 50 }
        $default: { ThrottlingRateLimit: 100, ThrottlingBurstLimit: 200 }
      # Neither the path, which can hold a link's token, nor the caller's address.
      AccessLogSettings:
        DestinationArn: !GetAtt GatewayLogs.Arn
        Format: '{"request_id":"$context.requestId","route":"$context.routeKey","status":"$context.status","ms":"$context.responseLatency"}'

  MainDomain:
    Type: AWS::ApiGatewayV2::DomainName
    Condition: HasDomain
    Properties:
      DomainName: !Ref DomainName
      DomainNameConfigurations: [{ CertificateArn: !Ref CertificateArn, SecurityPolicy: TLS_1_2 }]

  MainMapping:
    Type: AWS::ApiGatewayV2::ApiMapping
    Condition: HasDomain
    Properties: { ApiId: !Ref MainApi, DomainName: !Ref MainDomain, Stage: !Ref MainStage }

  MainMcpIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref MainApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt McpFunction.Arn
      PayloadFormatVersion: "2.0"
  MainMcpPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref McpFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${MainApi}/*
  MainMcpRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref MainApi
      RouteKey: ANY /api/mcp
      Target: !Sub integrations/${MainMcpIntegration}

  MainRestIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref MainApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt RestFunction.Arn
      PayloadFormatVersion: "2.0"
  MainRestPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref RestFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${MainApi}/*
  MainRestRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref MainApi
      RouteKey: ANY /api/v1/{proxy+}
      Target: !Sub integrations/${MainRestIntegration}

  MainDiscoveryIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref MainApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt DiscoveryFunction.Arn
      PayloadFormatVersion: "2.0"
  MainDiscoveryPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref DiscoveryFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${MainApi}/*
  MainDiscoveryRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref MainApi
      RouteKey: ANY /.well-known/{proxy+}
      Target: !Sub integrations/${MainDiscoveryIntegration}
  MainDiscoveryAliasRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref MainApi
      RouteKey: ANY /api/mcp/.well-known/{proxy+}
      Target: !Sub integrations/${MainDiscoveryIntegration}
  MainDiscoveryShortAliasRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref MainApi
      RouteKey: ANY /mcp/.well-known/{proxy+}
      Target: !Sub integrations/${MainDiscoveryIntegration}

  MainOauthTokenIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref MainApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt OauthTokenFunction.Arn
      PayloadFormatVersion: "2.0"
  MainOauthTokenPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref OauthTokenFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${MainApi}/*
  MainTokenRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref MainApi
      RouteKey: ANY /api/oauth/token
      Target: !Sub integrations/${MainOauthTokenIntegration}
  MainRevokeRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref MainApi
      RouteKey: ANY /api/oauth/revoke
      Target: !Sub integrations/${MainOauthTokenIntegration}

  MainOauthRegisterIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref MainApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt OauthRegisterFunction.Arn
      PayloadFormatVersion: "2.0"
  MainOauthRegisterPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref OauthRegisterFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${MainApi}/*
  MainRegisterRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref MainApi
      RouteKey: ANY /api/oauth/register
      Target: !Sub integrations/${MainOauthRegisterIntegration}

  MainSiteIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref MainApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt SiteFunction.Arn
      PayloadFormatVersion: "2.0"
  MainSitePermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref SiteFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${MainApi}/*
  MainSiteRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref MainApi
      RouteKey: $default
      Target: !Sub integrations/${MainSiteIntegration}

  OrganisationApi:
    Type: AWS::ApiGatewayV2::Api
    Properties:
      Name: !Sub ${AWS::StackName}-organisation
      ProtocolType: HTTP
      DisableExecuteApiEndpoint: !If [HasDomain, true, false]

  OrganisationStage:
    Type: AWS::ApiGatewayV2::Stage
    DependsOn: [OrganisationRegisterRoute, OrganisationSiteRoute]
    Properties:
      ApiId: !Ref OrganisationApi
      StageName: $default
      AutoDeploy: true
      DefaultRouteSettings: { ThrottlingRateLimit: 500, ThrottlingBurstLimit: 1000 }
      RouteSettings:
        ANY /api/oauth/register: { ThrottlingRateLimit: 20, ThrottlingBurstLimit: 50 }
        $default: { ThrottlingRateLimit: 100, ThrottlingBurstLimit: 200 }
      # Neither the path, which can hold a link's token, nor the caller's address.
      AccessLogSettings:
        DestinationArn: !GetAtt GatewayLogs.Arn
        Format: '{"request_id":"$context.requestId","route":"$context.routeKey","status":"$context.status","ms":"$context.responseLatency"}'

  OrganisationDomain:
    Type: AWS::ApiGatewayV2::DomainName
    Condition: HasDomain
    # An account may create or delete one domain name in 30 seconds, so the two do not start together.
    DependsOn: MainMapping
    Properties:
      DomainName: !Sub "*.${DomainName}"
      DomainNameConfigurations: [{ CertificateArn: !Ref CertificateArn, SecurityPolicy: TLS_1_2 }]

  OrganisationMapping:
    Type: AWS::ApiGatewayV2::ApiMapping
    Condition: HasDomain
    Properties: { ApiId: !Ref OrganisationApi, DomainName: !Ref OrganisationDomain, Stage: !Ref OrganisationStage }

  OrganisationMcpIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref OrganisationApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt McpFunction.Arn
      PayloadFormatVersion: "2.0"
  OrganisationMcpPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref McpFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${OrganisationApi}/*
  OrganisationMcpRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref OrganisationApi
      RouteKey: ANY /mcp
      Target: !Sub integrations/${OrganisationMcpIntegration}

  OrganisationDiscoveryIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref OrganisationApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt DiscoveryFunction.Arn
      PayloadFormatVersion: "2.0"
  OrganisationDiscoveryPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref DiscoveryFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${OrganisationApi}/*
  OrganisationDiscoveryRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref OrganisationApi
      RouteKey: ANY /.well-known/{proxy+}
      Target: !Sub integrations/${OrganisationDiscoveryIntegration}
  OrganisationDiscoveryShortAliasRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref OrganisationApi
      RouteKey: ANY /mcp/.well-known/{proxy+}
      Target: !Sub integrations/${OrganisationDiscoveryIntegration}

  OrganisationOauthTokenIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref OrganisationApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt OauthTokenFunction.Arn
      PayloadFormatVersion: "2.0"
  OrganisationOauthTokenPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref OauthTokenFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${OrganisationApi}/*
  OrganisationTokenRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref OrganisationApi
      RouteKey: ANY /api/oauth/token
      Target: !Sub integrations/${OrganisationOauthTokenIntegration}
  OrganisationRevokeRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref OrganisationApi
      RouteKey: ANY /api/oauth/revoke
      Target: !Sub integrations/${OrganisationOauthTokenIntegration}

  OrganisationOauthRegisterIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref OrganisationApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt OauthRegisterFunction.Arn
      PayloadFormatVersion: "2.0"
  OrganisationOauthRegisterPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref OauthRegisterFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${OrganisationApi}/*
  OrganisationRegisterRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref OrganisationApi
      RouteKey: ANY /api/oauth/register
      Target: !Sub integrations/${OrganisationOauthRegisterIntegration}

  OrganisationSiteIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref OrganisationApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt SiteFunction.Arn
      PayloadFormatVersion: "2.0"
  OrganisationSitePermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref SiteFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${OrganisationApi}/*
  OrganisationSiteRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref OrganisationApi
      RouteKey: $default
      Target: !Sub integrations/${OrganisationSiteIntegration}

  # Watching it.

  FunctionLogs:
    Type: AWS::Logs::LogGroup
    Properties: { RetentionInDays: 30 }

  GatewayLogs:
    Type: AWS::Logs::LogGroup
    Properties: { RetentionInDays: 30 }

  Alarms:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties: { TopicArn: !Ref Alarms, Protocol: email, Endpoint: !Ref AlarmEmail }

  # MCP answers a failed tool with 200, so the gateway's count of errors alone would miss it.
  FailureCount:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref FunctionLogs
      FilterPattern: '{ $.level = "ERROR" }'
      MetricTransformations: [{ MetricNamespace: !Ref AWS::StackName, MetricName: Failures, MetricValue: "1" }]

  FailureAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The functions are logging failures. Search their log for level ERROR.
      Namespace: !Ref AWS::StackName
      MetricName: Failures
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      Threshold: 5
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  OperatorCount:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref FunctionLogs
      FilterPattern: '{ $.alarm = "*" }'
      MetricTransformations: [{ MetricNamespace: !Ref AWS::StackName, MetricName: NeedsOperator, MetricValue: "1" }]

  OperatorAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A task is parked, a large change is stuck, or a roster was altered from outside. Search the log for "alarm".
      Namespace: !Ref AWS::StackName
      MetricName: NeedsOperator
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      Threshold: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  GatewayAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Requests are ending in 5xx. A function may be crashing, timing out or throttled.
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{ Name: ApiId, Value: !Ref MainApi }]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      Threshold: 5
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  OrganisationGatewayAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Requests to organisations are ending in 5xx. A function may be crashing, timing out or throttled.
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{ Name: ApiId, Value: !Ref OrganisationApi }]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      Threshold: 5
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  FailedEventsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The worker failed on an event three times. The event is in the FailedEvents queue.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{ Name: QueueName, Value: !GetAtt FailedEvents.QueueName }]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      Threshold: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardBody: !Sub |
        {"widgets": [
          {"type": "metric", "width": 8, "properties": {"title": "Requests", "region": "${AWS::Region}", "stat": "Sum",
            "metrics": [["AWS/ApiGateway", "Count", "ApiId", "${MainApi}"], [".", "4xx", ".", "."], [".", "5xx", ".", "."]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Latency, p95", "region": "${AWS::Region}", "stat": "p95",
            "metrics": [["AWS/ApiGateway", "Latency", "ApiId", "${MainApi}"]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Failures", "region": "${AWS::Region}", "stat": "Sum",
            "metrics": [["${AWS::StackName}", "Failures"], ["AWS/Lambda", "Errors", "FunctionName", "${WorkerFunction}"]]}},
          {"type": "log", "width": 24, "properties": {"title": "Actions", "region": "${AWS::Region}", "view": "table",
            "query": "SOURCE '${FunctionLogs}' | filter ispresent(action) | stats count(*) as calls by action, outcome | sort calls desc"}}
        ]}

# The operator's commands read their settings from these.
Outputs:
  PublicUrl:
    Description: The admin site. AI apps connect to its /api/mcp.
    Value: !If [HasDomain, !Sub "https://${DomainName}", !GetAtt MainApi.ApiEndpoint]
  OrganisationUrl:
    Description: The address of the organisation that OrganisationSlug names.
    Value: !If [HasDomain, !Sub "https://${OrganisationSlug}.${DomainName}", !GetAtt OrganisationApi.ApiEndpoint]
  OrganisationSlug: { Value: !Ref OrganisationSlug }
  OrganisationDomain: { Condition: HasDomain, Value: !Ref DomainName }
  TablePrefix: { Value: !Ref AWS::StackName }
  FilesBucket: { Value: !Ref FilesBucket }
  MainDnsTarget:
    Condition: HasDomain
    Description: Point DomainName here.
    Value: !GetAtt MainDomain.RegionalDomainName
  OrganisationDnsTarget:
    Condition: HasDomain
    Description: Point the wildcard under DomainName here.
    Value: !GetAtt OrganisationDomain.RegionalDomainName
